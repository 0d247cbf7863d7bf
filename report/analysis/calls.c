#include "report/analysis/calls.h"

#include "common/profile/registry.h"
#include "report/base/catalogue.h"
#include "report/base/figures.h"

#include <stdlib.h>

static int by_total_time(const void *left, const void *right)
{
    const struct exact_arc *a = left, *b = right;
    int order = figure_order(b->figures.total_ns, a->figures.total_ns);
    if (!order)
        order = figure_order(b->figures.calls, a->figures.calls);
    order = order ? order : place_order(&a->caller, &b->caller);
    return order ? order : place_order(a->callee, b->callee);
}

static int by_self_time(const void *left, const void *right)
{
    const struct called_function *a = left, *b = right;
    int order = figure_order(b->figures.self_ns, a->figures.self_ns);
    return order ? order : place_order(a->place, b->place);
}

static void add_arcs(struct catalogue *arcs, const struct profile *profile,
                     const struct group *callee)
{
    for (size_t index = 0; index < callee->count; index++) {
        const struct call_arc_row *row = callee->members[index].row;
        struct exact_arc *arc = catalogue_item(
            arcs, &(struct exact_arc){place_of(profile, row->caller_module, row->caller_offset),
                                      .callee = &callee->key->place});
        if (arc)
            row_accumulate(schema_of(ROWS_CALL_ARCS), &arc->figures, row);
    }
}

struct exact_calls exact_calls_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_CALL_ARCS, true}, arena);
    struct exact_calls all = {.functions = arena_array(arena, groups.count, sizeof *all.functions)};
    if (!all.functions)
        return all;
    struct catalogue arcs = CATALOGUE_OF(struct exact_arc, figures, arena);
    for (; all.function_count < groups.count; all.function_count++) {
        const struct group *group = &groups.items[all.function_count];
        struct called_function *function = &all.functions[all.function_count];
        *function = (struct called_function){
            .place = &group->key->place,
            .calls = spread_of_group(profile, group, offsetof(struct call_arc_row, calls)),
            .self = spread_of_group(profile, group, offsetof(struct call_arc_row, self_ns)),
        };
        group_sum(group, &function->figures);
        figure_add(&all.self_ns, function->figures.self_ns);
        add_arcs(&arcs, profile, group);
    }
    qsort(all.functions, all.function_count, sizeof *all.functions, by_self_time);
    all.arcs = catalogue_close_to_array(&arcs, by_total_time);
    all.arc_count = all.arcs ? arcs.count : 0;
    return all;
}
