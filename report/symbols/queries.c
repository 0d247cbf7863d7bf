#include "report/symbols/queries.h"

#include "common/sources/mpi/rows.h"

#include <stdlib.h>

/* A place that is not wanted gets the spare query, after the last. */
static struct query *query_at(struct query *queries, const struct profile *wanted,
                              const char *module, int64_t offset)
{
    const struct location_row *first = wanted->sets[ROWS_LOCATIONS].rows;
    const struct location_row *location = profile_find(
        wanted, ROWS_LOCATIONS, &(struct location_row){.module = module, .offset = offset});
    return &queries[location ? (size_t)(location - first) : wanted->sets[ROWS_LOCATIONS].count];
}

static void want_frames(struct query *queries, const struct profile *wanted,
                        const struct profile *profile, enum row_kind kind)
{
    const struct column *module = column_with_role(profile->schemas[kind], ROLE_PLACE);
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        struct query *query =
            query_at(queries, wanted, *column_text(module, row), *column_number(module + 1, row));
        query->wants_frames = true;
    }
}

struct query *queries_describe(const struct profile *profile, const struct profile *wanted)
{
    struct query *queries = calloc(wanted->sets[ROWS_LOCATIONS].count + 1, sizeof *queries);
    if (!queries)
        return NULL;
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS) {
        struct mpi_site *site = &query_at(queries, wanted, call->module, call->offset)->site;
        site->several |= site->function && site->function != call->name;
        site->function = site->several ? NULL : call->name;
    }
    FOR_EACH_ROW (mpi_communicator_row, created, profile, ROWS_MPI_COMMUNICATORS) {
        struct mpi_site *site = &query_at(queries, wanted, created->module, created->offset)->site;
        if (!site->function && !site->several)
            site->function = ANY_MPI_FUNCTION;
    }
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (profile->schemas[kind]->traits & SCHEMA_STACK_FRAMES)
            want_frames(queries, wanted, profile, kind);
    return queries;
}

static size_t count_below(const struct queries *queries, uint64_t offset)
{
    size_t low = 0, high = queries->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uint64_t)queries->locations[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct queries queries_within(const struct queries *queries, uint64_t low, uint64_t high)
{
    size_t first = count_below(queries, low);
    return (struct queries){queries->locations + first, queries->facts + first,
                            excess_u64(count_below(queries, high), first), queries->found};
}
