#include "report/analysis/openmp_holders.h"

#include "common/profile/rows/openmp_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static int by_places(const void *left, const void *right)
{
    const struct holder_summary *a = left, *b = right;
    int order = group_key_order(a->key, b->key);
    return order ? order : place_order(&a->held_at, &b->held_at);
}

static int by_wait(const void *left, const void *right)
{
    const struct holder_summary *a = left, *b = right;
    int order = figure_order(b->wait_ns, a->wait_ns);
    return order ? order : by_places(left, right);
}

static void merge_equal_places(struct holder_summaries *all)
{
    qsort(all->items, all->count, sizeof *all->items, by_places);
    size_t kept = 0;
    for (size_t index = 0; index < all->count; index++) {
        if (kept > 0 && by_places(&all->items[kept - 1], &all->items[index]) == 0)
            figure_add(&all->items[kept - 1].wait_ns, all->items[index].wait_ns);
        else
            all->items[kept++] = all->items[index];
    }
    all->count = kept;
}

struct holder_summaries holders_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_OPENMP_HOLDERS, true}, arena);
    struct holder_summaries all = {
        arena_array(arena, profile->sets[ROWS_OPENMP_HOLDERS].count, sizeof *all.items), 0};
    if (!all.items)
        return all;
    for (size_t index = 0; index < groups.count; index++) {
        const struct group *group = &groups.items[index];
        for (size_t member = 0; member < group->count; member++) {
            const struct holder_row *row = group->members[member].row;
            all.items[all.count++] = (struct holder_summary){
                group->key, place_of(profile, row->holder_module, row->holder_offset),
                row->wait_ns};
        }
    }
    merge_equal_places(&all);
    qsort(all.items, all.count, sizeof *all.items, by_wait);
    return all;
}
