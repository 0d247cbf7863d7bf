#include "report/analysis/mpi_calls.h"

#include "report/base/catalogue.h"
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

static struct call_summary summarise(const struct profile *profile, const struct group *group)
{
    struct call_summary call = {.key = group->key,
                                .rows = group,
                                .wait_ns = UNKNOWN,
                                .is_site = group->grouping.by_place,
                                .outside_run = mpi_function_is_outside_run(group->key->name)};
    group_sum(group, &call.sum);
    call.estimated = call.sum.timed_calls < call.sum.calls;
    if (call.sum.timed_calls == 0)
        call.sum.min_ns = call.sum.max_ns = UNKNOWN;
    if (call.estimated && call.sum.timed_calls == 0 && call.sum.time_ns == 0)
        call.sum.time_ns = UNKNOWN;
    else
        call.time = spread_of_group(profile, group, offsetof(struct mpi_call_row, time_ns));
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

static struct call_summaries summarise_all(const struct profile *profile, bool by_place,
                                           struct arena *arena)
{
    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_MPI_CALLS, by_place}, arena);
    struct call_summaries all = {.items = arena_array(arena, groups.count, sizeof *all.items)};
    if (!all.items)
        return all;
    for (; all.count < groups.count; all.count++) {
        all.items[all.count] = summarise(profile, &groups.items[all.count]);
        all.count_in_run += !all.items[all.count].outside_run;
    }
    qsort(all.items, all.count, sizeof *all.items, by_time);
    return all;
}

static int by_size(const void *left, const void *right)
{
    const struct size_bar *a = left, *b = right;
    return figure_order(a->least_bytes, b->least_bytes);
}

static void add_sizes(struct call_summary *site, const struct group *group, struct arena *arena)
{
    struct catalogue bars = CATALOGUE_OF(struct size_bar, messages, arena);
    for (size_t index = 0; index < group->count; index++) {
        const struct mpi_size_row *row = group->members[index].row;
        struct size_bar *bar = catalogue_item(&bars, &(struct size_bar){row->least_bytes, 0});
        if (bar)
            figure_add(&bar->messages, row->messages);
    }
    site->sizes = catalogue_close_to_array(&bars, by_size);
    site->size_count = site->sizes ? bars.count : 0;
}

struct call_summaries mpi_functions_analyse(const struct profile *profile, struct arena *arena)
{
    return summarise_all(profile, false, arena);
}

struct call_summaries mpi_sites_analyse(const struct profile *profile, struct arena *arena)
{
    struct call_summaries sites = summarise_all(profile, true, arena);
    struct groups sizes = groups_gather(profile, (struct grouping){ROWS_MPI_SIZES, true}, arena);
    for (size_t index = 0; index < sites.count; index++) {
        const struct group *group = groups_find(&sizes, sites.items[index].key);
        if (group)
            add_sizes(&sites.items[index], group, arena);
    }
    return sites;
}
