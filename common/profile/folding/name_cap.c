#include "common/profile/folding/name_cap.h"

#include "common/profile/folding/fold.h"
#include "common/profile/rows/mpi_rows.h"

/* The name is the table's first column. */
static size_t first_row_past_cap(const struct profile *profile, enum row_kind kind)
{
    const char *previous = NULL;
    size_t index = 0;
    for (size_t names = 0; index < profile->sets[kind].count; index++) {
        const char *name =
            *column_text(schema_of(kind)->columns, profile_row(profile, kind, index));
        if (name != previous && ++names > MOST_FOLDED_NAMES)
            break;
        previous = name;
    }
    return index;
}

void profile_cap_names(struct profile *profile)
{
    if (!profile_folded_ranks(profile))
        return;
    bool capped = false;
    struct mpi_file_row *files = profile->sets[ROWS_MPI_FILES].rows;
    for (size_t index = first_row_past_cap(profile, ROWS_MPI_FILES);
         index < profile->sets[ROWS_MPI_FILES].count; index++) {
        files[index].path = NULL;
        capped = true;
    }
    struct mpi_communicator_row *communicators = profile->sets[ROWS_MPI_COMMUNICATORS].rows;
    for (size_t index = first_row_past_cap(profile, ROWS_MPI_COMMUNICATORS);
         index < profile->sets[ROWS_MPI_COMMUNICATORS].count; index++) {
        communicators[index].name = NULL;
        communicators[index].size = UNKNOWN;
        capped = true;
    }
    if (capped)
        profile_normalize(profile);
}
