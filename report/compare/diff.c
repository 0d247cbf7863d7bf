#include "report/compare/diff.h"

#include "report/base/figures.h"
#include "report/compare/match.h"

#include <math.h>
#include <stdlib.h>

/* A count of N samples is uncertain by the square root of N. */
static double variance_of(const struct cost *cost)
{
    double ns = cost ? (double)cost->time_ns : 0;
    return cost && cost->samples > 0 ? ns * ns / (double)cost->samples : 0;
}

static void add_change(struct diff *diff, const struct cost *before, const struct cost *after)
{
    enum cost_kind kind = after ? after->kind : before->kind;
    wide_int before_ns = before ? before->time_ns : 0, after_ns = after ? after->time_ns : 0;
    if (!diff->before.measured[kind] || !diff->after.measured[kind] || before_ns == UNKNOWN ||
        after_ns == UNKNOWN || (before_ns == 0 && after_ns == 0))
        return;
    wide_int change_ns = after_ns - before_ns;
    double noise_ns = 2 * sqrt(variance_of(before) + variance_of(after));
    diff->changes[diff->change_count++] = (struct change){
        before, after, change_ns, kind == COST_FUNCTION && fabs((double)change_ns) <= noise_ns};
}

static int largest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = figure_order(figure_size(b->change_ns), figure_size(a->change_ns));
    const struct cost *first = a->after ? a->after : a->before;
    const struct cost *second = b->after ? b->after : b->before;
    if (!order)
        order = cost_site_order(first, second);
    return order ? order : place_order(&first->place, &second->place);
}

struct diff diff_of(struct run before, struct run after, struct arena *arena)
{
    struct diff diff = {
        before, after,
        arena_array(arena, before.cost_count + after.cost_count, sizeof *diff.changes), 0};
    bool *matched = arena_array(arena, before.cost_count, sizeof *matched);
    const struct cost **partners = costs_match(&after, &before, arena);
    if (!diff.changes || !matched || !partners)
        return diff;
    for (size_t index = 0; index < after.cost_count; index++) {
        add_change(&diff, partners[index], &after.costs[index]);
        if (partners[index])
            matched[partners[index] - before.costs] = true;
    }
    for (size_t index = 0; index < before.cost_count; index++)
        if (!matched[index])
            add_change(&diff, &before.costs[index], NULL);
    qsort(diff.changes, diff.change_count, sizeof *diff.changes, largest_first);
    return diff;
}
