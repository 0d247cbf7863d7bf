#include "report/compare/diff.h"

#include "report/base/figures.h"
#include "report/compare/match.h"

#include <math.h>
#include <stdlib.h>

/* A count of N samples is uncertain by the square root of N. */
static double variance_of(const struct cost *cost)
{
    double amount = cost ? (double)cost->amount : 0;
    return cost && cost->samples > 0 ? amount * amount / (double)cost->samples : 0;
}

static void add_change(struct diff *diff, const struct cost *before, const struct cost *after,
                       struct arena *arena)
{
    const struct cost_set *set = (after ? after : before)->set;
    wide_int from = before ? before->amount : 0, to = after ? after->amount : 0;
    if (from == UNKNOWN || to == UNKNOWN || (from == 0 && to == 0) ||
        (set->is_partial && !(before && after)))
        return;
    double noise = 2 * sqrt(variance_of(before) + variance_of(after));
    bool within_noise = set->is_sampled && fabs((double)(to - from)) <= noise;
    ARENA_APPEND(arena, diff->changes, diff->change_count,
                 (struct change){before, after, to - from, within_noise});
}

static void add_set(struct diff *diff, const struct cost_set *before, const struct cost_set *after,
                    struct arena *arena)
{
    bool *matched = arena_array(arena, before->count, sizeof *matched);
    const struct cost **partners = costs_match(after, &diff->after, &diff->before, arena);
    if (!matched || !partners)
        return;
    for (size_t index = 0; index < after->count; index++) {
        add_change(diff, partners[index], &after->costs[index], arena);
        if (partners[index])
            matched[partners[index] - before->costs] = true;
    }
    for (size_t index = 0; index < before->count; index++)
        if (!matched[index])
            add_change(diff, &before->costs[index], NULL, arena);
}

static int largest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = figure_order(figure_size(b->amount), figure_size(a->amount));
    if (!order)
        order = cost_site_order(change_latest(a), change_latest(b));
    return order ? order : place_order(&change_latest(a)->place, &change_latest(b)->place);
}

struct diff diff_of(struct run before, struct run after, struct arena *arena)
{
    struct diff diff = {before, after, .findings = finding_changes_of(&before, &after, arena),
                        .within_noise = runs_are_alike_in(
                            &before, &after, fabs((double)(after.wall_ns - before.wall_ns)))};
    for (size_t index = 0; index < after.set_count; index++) {
        const struct cost_set *set = &after.sets[index],
                              *earlier = run_find_set(&before, set->kind);
        size_t first = set->is_main ? 0 : diff.change_count;
        if (earlier)
            add_set(&diff, earlier, set, arena);
        if (diff.change_count > first)
            qsort(diff.changes + first, diff.change_count - first, sizeof *diff.changes,
                  largest_first);
    }
    return diff;
}
