#include "report/analysis/mpi_calls.h"

#include "report/base/figures.h"

#include <stdlib.h>

bool mpi_function_is_outside_run(const char *name)
{
    static const char *const names[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                        "MPI_Session_init", "MPI_Session_finalize"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (strcmp(name, names[index]) == 0)
            return true;
    return false;
}

static struct call_summary summarise(const struct group *group, const struct group *sizes)
{
    struct call_summary call = {.key = group->key,
                                .rows = group,
                                .sum = *(const struct mpi_call_row *)group->sum,
                                .wait_ns = UNKNOWN,
                                .is_site = group->by_place,
                                .outside_run = mpi_function_is_outside_run(group->key->name)};
    if (sizes) {
        call.messages = group_value(sizes, COLUMN(mpi_size_row, messages));
        call.sizes = sizes->parts;
    }
    call.estimated = call.sum.timed_calls < call.sum.calls;
    if (call.sum.timed_calls == 0)
        call.sum.min_ns = call.sum.max_ns = UNKNOWN;
    if (call.estimated && call.sum.timed_calls == 0 && call.sum.time_ns == 0)
        call.sum.time_ns = UNKNOWN;
    else
        call.time = spread_of_group(group, COLUMN(mpi_call_row, time_ns));
    return call;
}

static int by_time(const void *left, const void *right)
{
    const struct call_summary *a = left, *b = right;
    int order = a->outside_run - b->outside_run;
    if (!order)
        order = figure_order(b->sum.time_ns, a->sum.time_ns);
    if (!order)
        order = figure_order(b->sum.calls, a->sum.calls);
    return order ? order : group_key_order(a->key, b->key);
}

struct call_summaries mpi_calls_analyse(const struct profile *profile, bool by_site,
                                        struct arena *arena)
{
    struct groups groups = groups_gather(profile, ROWS_MPI_CALLS, by_site, arena);
    struct groups sizes =
        by_site ? groups_gather(profile, ROWS_MPI_SIZES, true, arena) : (struct groups){0};
    struct call_summaries all = {
        arena_array(arena, groups.count, sizeof *all.items),
        .sizes = groups_divide(sizes, COLUMN(mpi_size_row, least_bytes), arena)};
    if (!all.items)
        return all;
    FOR_EACH_GROUP (group, groups) {
        all.items[all.count] = summarise(group, groups_find(&sizes, group->key));
        all.count_in_run += !all.items[all.count++].outside_run;
    }
    qsort(all.items, all.count, sizeof *all.items, by_time);
    return all;
}
