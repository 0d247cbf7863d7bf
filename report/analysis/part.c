#include "report/analysis/part.h"

#include "report/base/figures.h"

#include <stdlib.h>

/* Lists one kind of time of an analysis. Returns how many it has, and `items` may be NULL. */
typedef size_t lister(const struct analysis *analysis, struct compared_time *items);

static size_t list_functions(const struct analysis *analysis, struct compared_time *items)
{
    const struct hotspots *functions = &analysis->samples.functions;
    for (size_t index = 0; items && index < functions->count_sampled; index++) {
        const struct code_function *function = functions->items[index]->function;
        struct source_place place = {function->name,   function->file,        UNKNOWN,
                                     function->module, function->module_name, UNKNOWN};
        items[index] =
            (struct compared_time){.key.place = place,
                                   .function = function,
                                   .time_ns = functions->items[index]->figures.self.time_ns};
    }
    return functions->count_sampled;
}

static size_t list_sites(const struct analysis *analysis, struct compared_time *items)
{
    for (size_t index = 0; items && index < analysis->sites.count_in_run; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        items[index] = (struct compared_time){.key = *site->key, .time_ns = site->sum.time_ns};
    }
    return analysis->sites.count_in_run;
}

static size_t list_waits(const struct analysis *analysis, struct compared_time *items)
{
    for (size_t index = 0; items && index < analysis->constructs.count; index++) {
        const struct group *construct = &analysis->constructs.items[index];
        items[index] = (struct compared_time){.key = *construct->key,
                                              .time_ns = construct_in_run(construct).wait_ns};
    }
    return analysis->constructs.count;
}

static int by_key(const void *a, const void *b)
{
    return group_key_order(&((const struct compared_time *)a)->key,
                           &((const struct compared_time *)b)->key);
}

static wide_int larger_ns(const struct compared_time *item)
{
    return figure_max(item->time_ns, item->mean_ns);
}

static int largest_first(const void *a, const void *b)
{
    int order = figure_order(larger_ns(b), larger_ns(a));
    return order ? order : by_key(a, b);
}

static wide_int part_of(wide_int ns, double fraction)
{
    double part = (double)ns * fraction + 0.5;
    return ns == UNKNOWN || part >= (double)ns ? ns : (wide_int)part;
}

static struct compared_times compare(struct analysis *part, lister *list, double fraction)
{
    const struct analysis *whole = part->comparison.whole;
    size_t own_count = list(part, NULL), count = list(whole, NULL);
    struct compared_time *own = arena_array(&part->arena, own_count, sizeof *own);
    struct compared_time *items = arena_array(&part->arena, count, sizeof *items);
    if (!own || !items)
        return (struct compared_times){0};
    list(part, own);
    list(whole, items);
    qsort(own, own_count, sizeof *own, by_key);
    for (size_t index = 0; index < count; index++) {
        const struct compared_time *match =
            bsearch(&items[index], own, own_count, sizeof *own, by_key);
        items[index].mean_ns = part_of(items[index].time_ns, fraction);
        items[index].time_ns = match ? match->time_ns : 0;
    }
    qsort(items, count, sizeof *items, largest_first);
    while (count > 0 && larger_ns(&items[count - 1]) <= 0)
        count--;
    return (struct compared_times){items, count};
}

static void forget_waits(struct call_summaries *calls)
{
    for (size_t index = 0; index < calls->count; index++)
        calls->items[index].wait_ns = UNKNOWN;
}

bool comparison_make(struct analysis *part, const struct analysis *whole,
                     struct selection selection)
{
    double fraction = selection.thread == UNKNOWN
                          ? 1 / (double)whole->job.present_ranks
                          : (double)part->job.threads.sum / (double)whole->job.threads.sum;
    struct comparison *comparison = &part->comparison;
    *comparison = (struct comparison){.whole = whole, .selection = selection};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        comparison->mean.state_ns[state] = part_of(whole->job.time.state_ns[state], fraction);
    comparison->mean.measured_ns = part_of(whole->job.time.measured_ns, fraction);
    if (part->samples.samples.count)
        comparison->functions = compare(part, list_functions, fraction);
    comparison->sites = compare(part, list_sites, fraction);
    comparison->waits = compare(part, list_waits, fraction);
    /* Waiting shows only beside the other ranks' calls. */
    if (whole->mpi_wait_ns != UNKNOWN) {
        mpi_waits_total(&whole->waits, selection.rank, &part->functions);
        part->mpi_wait_ns = mpi_waits_total(&whole->waits, selection.rank, &part->sites);
    } else {
        forget_waits(&part->functions);
        forget_waits(&part->sites);
        part->mpi_wait_ns = UNKNOWN;
    }
    return !part->arena.out_of_memory;
}
