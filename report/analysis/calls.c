#include "report/analysis/calls.h"

#include "common/profile/rows/count_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static void add_figures(struct call_figures *sum, const struct call_figures *part)
{
    figure_add(&sum->calls, part->calls);
    figure_add(&sum->self_ns, part->self_ns);
    figure_add(&sum->total_ns, part->total_ns);
}

static int by_ends(const void *left, const void *right)
{
    const struct exact_arc *a = left, *b = right;
    int order = place_order(&a->caller, &b->caller);
    return order ? order : place_order(a->callee, b->callee);
}

static int by_total_time(const void *left, const void *right)
{
    const struct exact_arc *a = left, *b = right;
    int order = figure_order(b->figures.total_ns, a->figures.total_ns);
    if (!order)
        order = figure_order(b->figures.calls, a->figures.calls);
    return order ? order : by_ends(a, b);
}

static int by_self_time(const void *left, const void *right)
{
    const struct called_function *a = left, *b = right;
    int order = figure_order(b->figures.self_ns, a->figures.self_ns);
    return order ? order : place_order(a->place, b->place);
}

/* Adds the function, and an arc for each of its rows. */
static void add_function(struct exact_calls *all, const struct profile *profile,
                         const struct group *group)
{
    struct called_function *function = &all->functions[all->function_count++];
    *function = (struct called_function){
        .place = &group->key->place,
        .calls = spread_of_group(profile, group, offsetof(struct call_arc_row, calls)),
        .self = spread_of_group(profile, group, offsetof(struct call_arc_row, self_ns)),
    };
    for (size_t index = 0; index < group->count; index++) {
        const struct call_arc_row *row = group->members[index].row;
        struct call_figures figures = {row->calls, row->self_ns, row->total_ns};
        add_figures(&function->figures, &figures);
        all->arcs[all->arc_count++] = (struct exact_arc){
            place_of(profile, row->caller_module, row->caller_offset), function->place, figures};
    }
    figure_add(&all->self_ns, function->figures.self_ns);
}

static void unite_arcs(struct exact_calls *all)
{
    qsort(all->arcs, all->arc_count, sizeof *all->arcs, by_ends);
    size_t kept = 0;
    for (size_t index = 0; index < all->arc_count; index++)
        if (kept > 0 && by_ends(&all->arcs[kept - 1], &all->arcs[index]) == 0)
            add_figures(&all->arcs[kept - 1].figures, &all->arcs[index].figures);
        else
            all->arcs[kept++] = all->arcs[index];
    all->arc_count = kept;
}

struct exact_calls exact_calls_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_CALL_ARCS, true}, arena);
    struct exact_calls all = {
        .functions = arena_array(arena, groups.count, sizeof *all.functions),
        .arcs = arena_array(arena, profile->sets[ROWS_CALL_ARCS].count, sizeof *all.arcs),
    };
    if (!all.functions || !all.arcs)
        return all;
    for (size_t index = 0; index < groups.count; index++)
        add_function(&all, profile, &groups.items[index]);
    unite_arcs(&all);
    qsort(all.functions, all.function_count, sizeof *all.functions, by_self_time);
    qsort(all.arcs, all.arc_count, sizeof *all.arcs, by_total_time);
    return all;
}
