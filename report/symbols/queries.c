#include "report/symbols/queries.h"

#include "common/sources/heap/rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/samples/rows.h"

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
    FOR_EACH_ROW (stack_row, stack, profile, ROWS_STACKS)
        query_at(queries, wanted, stack->module, stack->offset)->wants_frames = true;
    FOR_EACH_ROW (heap_frame_row, frame, profile, ROWS_HEAP_FRAMES)
        query_at(queries, wanted, frame->module, frame->offset)->wants_frames = true;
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
