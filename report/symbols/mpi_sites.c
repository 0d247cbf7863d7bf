#include "report/symbols/mpi_sites.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct mpi_site *site_at(struct mpi_site *sites, const struct profile *wanted,
                                const char *module, int64_t offset)
{
    const struct location_row *first = wanted->sets[ROWS_LOCATIONS].rows;
    const struct location_row *location = profile_find(
        wanted, ROWS_LOCATIONS, &(struct location_row){.module = module, .offset = offset});
    return location ? &sites[location - first] : NULL;
}

static void add_calls(struct mpi_site *sites, const struct profile *profile,
                      const struct profile *wanted)
{
    const struct mpi_call_row *last = NULL;
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS) {
        bool repeated = last && last->name == call->name && last->module == call->module &&
                        last->offset == call->offset;
        struct mpi_site *site =
            repeated ? NULL : site_at(sites, wanted, call->module, call->offset);
        if (site) {
            site->several |= site->function && site->function != call->name;
            site->function = site->several ? NULL : call->name;
        }
        last = call;
    }
}

struct mpi_site *mpi_sites_of(const struct profile *profile, const struct profile *wanted)
{
    struct mpi_site *sites = calloc(wanted->sets[ROWS_LOCATIONS].count + 1, sizeof *sites);
    if (!sites)
        return NULL;
    add_calls(sites, profile, wanted);
    FOR_EACH_ROW (mpi_communicator_row, created, profile, ROWS_MPI_COMMUNICATORS) {
        struct mpi_site *site = site_at(sites, wanted, created->module, created->offset);
        if (site && !site->function && !site->several)
            site->function = ANY_MPI_FUNCTION;
    }
    return sites;
}

bool names_mpi_function(const char *name, size_t length, const char *function)
{
    static const char *const suffixes[] = {"",       "_c",         "_cptr",       "_f08",
                                           "_f08ts", "_f08_large", "_f08ts_large"};
    size_t stem = strlen(function);
    if (length < stem || strncasecmp(name, function, stem) != 0)
        return false;
    while (length > stem && name[length - 1] == '_')
        length--;
    for (size_t index = 0; index < COUNT_OF(suffixes); index++)
        if (strlen(suffixes[index]) == length - stem &&
            strncmp(name + stem, suffixes[index], length - stem) == 0)
            return true;
    return strcmp(function, ANY_MPI_FUNCTION) == 0;
}
