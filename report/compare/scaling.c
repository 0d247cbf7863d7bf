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
    int order = figure_order(b->excess, a->excess);
    if (!order)
        order = cost_site_order(a->last, b->last);
    return order ? order : (a->last > b->last) - (a->last < b->last);
}

/* With perfect scaling, a sum over all threads grows only as the problem does. */
static void add_if_growing(struct scaling *scaling, struct growing_cost cost, struct arena *arena)
{
    double work = scaling->points[scaling->point_count - 1].work;
    wide_int absent = cost.last->set->is_partial ? UNKNOWN : 0;
    wide_int first = cost.at[0] ? cost.at[0]->amount : absent;
    double perfect = work * (double)first;
    if (work <= 0 || first == UNKNOWN || perfect >= (double)cost.last->amount)
        return;
    cost.excess = cost.last->amount - figure_of(perfect);
    ARENA_APPEND(arena, scaling->costs, scaling->cost_count, cost);
}

/* The set is the last run's. It is left out unless every run measured it. */
static void add_set(struct scaling *scaling, const struct cost_set *set, struct arena *arena)
{
    size_t last = scaling->point_count - 1, first = set->is_main ? 0 : scaling->cost_count;
    const struct cost **partners[MOST_SCALING_RUNS];
    for (size_t point = 0; point < last; point++) {
        const struct run *run = &scaling->points[point].run;
        partners[point] = run_find_set(run, set->kind)
                              ? costs_match(set, &scaling->points[last].run, run, arena)
                              : NULL;
        if (!partners[point])
            return;
    }
    for (size_t index = 0; index < set->count; index++) {
        struct growing_cost cost = {.last = &set->costs[index]};
        for (size_t point = 0; point <= last; point++)
            cost.at[point] = point == last ? cost.last : partners[point][index];
        add_if_growing(scaling, cost, arena);
    }
    if (scaling->cost_count > first)
        qsort(scaling->costs + first, scaling->cost_count - first, sizeof *scaling->costs,
              most_excess_first);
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
    const struct run *last = &scaling->points[count - 1].run;
    for (size_t index = 0; index < last->set_count; index++)
        add_set(scaling, &last->sets[index], arena);
}
