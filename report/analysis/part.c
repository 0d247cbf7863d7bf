/* Sets the analysis of one rank or thread beside that of its job. */
#include "report/analysis/analysis.h"

#include "report/base/figures.h"

#include <stdlib.h>

enum compared_kind { COMPARED_FUNCTIONS, COMPARED_SITES, COMPARED_WAITS };

static struct compared_times list_times(const struct analysis *analysis, enum compared_kind kind,
                                        struct arena *arena)
{
    const struct hotspots *functions = &analysis->samples.functions;
    size_t count = kind == COMPARED_FUNCTIONS ? functions->count_sampled
                   : kind == COMPARED_SITES   ? analysis->sites.count_in_run
                                              : analysis->constructs.count;
    struct compared_time *items = arena_array(arena, count, sizeof *items);
    for (size_t index = 0; items && index < count; index++)
        if (kind == COMPARED_FUNCTIONS) {
            const struct hotspot *hot = functions->items[index];
            items[index] = (struct compared_time){.key.place = code_function_place(hot->function),
                                                  .function = hot->function,
                                                  .time_ns = hot->figures.self.time_ns};
        } else if (kind == COMPARED_SITES) {
            const struct call_summary *site = &analysis->sites.items[index];
            items[index] = (struct compared_time){*site->key, .time_ns = site->sum.time_ns};
        } else {
            const struct group *construct = &analysis->constructs.items[index];
            items[index] = (struct compared_time){*construct->key,
                                                  .time_ns = construct_in_run(construct).wait_ns};
        }
    return (struct compared_times){items, count};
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

static struct compared_times compare(struct analysis *part, enum compared_kind kind,
                                     double fraction)
{
    struct compared_times own = list_times(part, kind, &part->arena);
    struct compared_times all = list_times(part->comparison.whole, kind, &part->arena);
    if (!own.items || !all.items)
        return (struct compared_times){0};
    qsort(own.items, own.count, sizeof *own.items, by_key);
    for (struct compared_time *item = all.items; item < all.items + all.count; item++) {
        const struct compared_time *match =
            bsearch(item, own.items, own.count, sizeof *item, by_key);
        item->mean_ns = part_of(item->time_ns, fraction);
        item->time_ns = match ? match->time_ns : 0;
    }
    qsort(all.items, all.count, sizeof *all.items, largest_first);
    while (all.count > 0 && larger_ns(&all.items[all.count - 1]) <= 0)
        all.count--;
    return all;
}

static void forget_waits(struct call_summaries *calls)
{
    for (size_t index = 0; index < calls->count; index++)
        calls->items[index].wait_ns = UNKNOWN;
}

bool comparison_make(struct analysis *part, const struct analysis *whole,
                     struct selection selection)
{
    double fraction =
        selection.thread == UNKNOWN
            ? 1 / (double)whole->job.present_ranks
            : (double)part->job.threads.sum / (double)figure_max(whole->job.working_threads.sum, 1);
    struct comparison *comparison = &part->comparison;
    *comparison = (struct comparison){.whole = whole, .selection = selection};
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        comparison->mean.state_ns[state] = part_of(whole->job.time.state_ns[state], fraction);
    comparison->mean.measured_ns = part_of(whole->job.time.measured_ns, fraction);
    if (part->samples.samples.count)
        comparison->functions = compare(part, COMPARED_FUNCTIONS, fraction);
    comparison->sites = compare(part, COMPARED_SITES, fraction);
    comparison->waits = compare(part, COMPARED_WAITS, fraction);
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
