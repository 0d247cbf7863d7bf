#include "report/compare/scaling.h"

#include "report/base/figures.h"
#include "report/compare/match.h"

#include <stdlib.h>

static int by_size(const void *left, const void *right)
{
    const struct scaling_point *a = left, *b = right;
    int order = figure_order(a->run.threads, b->run.threads);
    if (!order)
        order = figure_order(a->run.analysis->job.row->ranks, b->run.analysis->job.row->ranks);
    return order ? order : name_order(a->run.name, b->run.name);
}

static double ratio(double part, wide_int whole)
{
    return part > 0 && whole > 0 ? part / (double)whole : -1;
}

static void rate_point(struct scaling_point *point, const struct scaling_point *first, bool is_weak)
{
    double threads = ratio((double)point->run.threads, first->run.threads);
    point->work = is_weak ? threads : 1;
    point->speedup = ratio(point->work * (double)first->run.wall_ns, point->run.wall_ns);
    point->efficiency = point->speedup > 0 && threads > 0 ? point->speedup / threads : -1;
    point->computation = ratio(point->work * (double)first->run.time.state_ns[THREAD_USEFUL],
                               point->run.time.state_ns[THREAD_USEFUL]);
}

static int most_excess_first(const void *left, const void *right)
{
    const struct growing_cost *a = left, *b = right;
    int order = figure_order(b->excess_ns, a->excess_ns);
    return order ? order : (a->last > b->last) - (a->last < b->last);
}

/* With perfect scaling, time summed over threads grows only as the problem does. */
static void keep_those_that_grow(struct scaling *scaling, size_t count)
{
    const struct scaling_point *last = &scaling->points[scaling->point_count - 1];
    for (size_t index = 0; index < count; index++) {
        struct growing_cost cost = scaling->costs[index];
        bool is_known = cost.last->time_ns != UNKNOWN && last->work > 0;
        for (size_t point = 0; point < scaling->point_count; point++)
            is_known &= scaling->points[point].run.measured[cost.last->kind];
        wide_int first_ns = cost.at[0] ? cost.at[0]->time_ns : 0;
        double perfect_ns = last->work * (double)first_ns;
        if (is_known && first_ns != UNKNOWN && perfect_ns < (double)cost.last->time_ns) {
            cost.excess_ns = cost.last->time_ns - figure_of(perfect_ns);
            scaling->costs[scaling->cost_count++] = cost;
        }
    }
    qsort(scaling->costs, scaling->cost_count, sizeof *scaling->costs, most_excess_first);
}

static void find_growing_costs(struct scaling *scaling, struct arena *arena)
{
    const struct run *last = &scaling->points[scaling->point_count - 1].run;
    scaling->costs = arena_array(arena, last->cost_count, sizeof *scaling->costs);
    for (size_t point = 0; point < scaling->point_count; point++) {
        const struct run *run = &scaling->points[point].run;
        const struct cost **partners = costs_match(last, run, arena);
        if (!partners || !scaling->costs)
            return;
        for (size_t index = 0; index < last->cost_count; index++) {
            struct growing_cost *cost = &scaling->costs[index];
            cost->last = &last->costs[index];
            cost->at[point] = run == last ? cost->last : partners[index];
        }
    }
    keep_those_that_grow(scaling, last->cost_count);
}

void scaling_analyse(struct scaling *scaling, const struct run *runs, size_t count, bool is_weak,
                     struct arena *arena)
{
    *scaling = (struct scaling){.is_weak = is_weak, .point_count = count};
    for (size_t index = 0; index < count; index++)
        scaling->points[index] = (struct scaling_point){.run = runs[index]};
    qsort(scaling->points, count, sizeof *scaling->points, by_size);
    for (size_t index = 0; index < count; index++)
        rate_point(&scaling->points[index], &scaling->points[0], is_weak);
    find_growing_costs(scaling, arena);
}
