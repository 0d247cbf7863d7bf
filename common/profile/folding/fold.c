#include "common/profile/folding/fold.h"

#include "common/base/text.h"
#include "common/profile/folding/extremes.h"
#include "common/profile/folding/name_cap.h"
#include "common/profile/rows/fold_rows.h"
#include "common/profile/rows/named_region_rows.h"

#include <limits.h>
#include <string.h>

static void add_folded_row(struct profile *profile, const struct rank_row *rank)
{
    char program[PATH_MAX] = "";
    if (rank->command)
        text_append(program, sizeof program, "%.*s", (int)strcspn(rank->command, " "),
                    rank->command);
    profile_add(profile, ROWS_FOLDED,
                &(struct folded_row){rank->host, rank->command ? program : NULL, rank->rank, 1,
                                     rank->peak_rss_bytes});
}

/* Drops what describes one rank or thread, and would be false of many. */
static void make_anonymous(struct profile *profile, const struct listed_ranks *listed)
{
    struct rank_row *ranks = profile->sets[ROWS_RANKS].rows;
    for (size_t index = 0; index < profile->sets[ROWS_RANKS].count; index++) {
        struct rank_row *rank = &ranks[index];
        if (rank_is_listed(listed, rank->rank))
            continue;
        add_folded_row(profile, rank);
        rank->host = rank->command = rank->cores = rank->numa_nodes = NULL;
        rank->pid = UNKNOWN;
        rank->folded = 1;
    }
    struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    for (size_t index = 0; index < profile->sets[ROWS_THREADS].count; index++) {
        struct thread_row *thread = &threads[index];
        if (rank_is_listed(listed, thread->rank))
            continue;
        thread->cpus = thread->cores = thread->numa_nodes = NULL;
        thread->folded = 1;
    }
    struct named_region_thread_row *regions = profile->sets[ROWS_NAMED_REGION_THREADS].rows;
    for (size_t index = 0; index < profile->sets[ROWS_NAMED_REGION_THREADS].count; index++)
        if (!rank_is_listed(listed, regions[index].rank))
            regions[index].folded = 1;
}

static bool holds_rank(const struct column *column)
{
    const char *underscore = strrchr(column->name, '_');
    return column->type == COLUMN_NUMBER &&
           (strcmp(underscore ? underscore + 1 : column->name, "rank") == 0 ||
            strcmp(column->name, "from") == 0 || strcmp(column->name, "to") == 0 ||
            strcmp(column->name, "peer") == 0);
}

/* A rank in a key is renamed even in a listed rank's row, or such rows would grow with the job. */
static void rename_ranks(struct profile *profile, enum row_kind kind,
                         const struct listed_ranks *listed)
{
    const struct schema *schema = schema_of(kind);
    const struct column *owner = NULL;
    for (size_t position = 0; position < schema->column_count; position++) {
        const struct column *column = &schema->columns[position];
        if (!holds_rank(column))
            continue;
        owner = owner ? owner : column;
        for (size_t index = 0; index < profile->sets[kind].count; index++) {
            const void *row = profile_row(profile, kind, index);
            int64_t *rank = column_number(column, row);
            if (column->rule == MERGE_KEY ? *rank != UNKNOWN && !rank_is_listed(listed, *rank)
                                          : *column_number(owner, row) == OTHER_RANKS)
                *rank = OTHER_RANKS;
        }
    }
}

void profile_add_places(struct profile *places, const struct profile *profile)
{
    static const struct listed_ranks nobody = {1, {OTHER_RANKS}};
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (kind != ROWS_MODULES && !extremes_name_column(schema_of(kind)))
            continue;
        profile_add_all(places, kind, profile);
        rename_ranks(places, kind, &nobody);
    }
    profile_normalize(places);
}

void profile_fold_unlisted(struct profile *profile, const struct listed_ranks *listed,
                           const struct profile *located)
{
    if (listed->count == 0)
        return;
    make_anonymous(profile, listed);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (kind == ROWS_FOLDED || kind == ROWS_EXTREMES)
            continue;
        extremes_add(profile, kind, listed, located);
        rename_ranks(profile, kind, listed);
    }
    profile_normalize(profile);
}

void profile_fold(struct profile *profile, uint64_t detail_ranks)
{
    struct outliers outliers = {0};
    outliers_add(&outliers, profile);
    struct listed_ranks listed = outliers_list(&outliers, detail_ranks);
    profile_fold_unlisted(profile, &listed, profile);
    profile_cap_names(profile);
}
