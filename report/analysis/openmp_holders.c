#include "report/analysis/openmp_holders.h"

#include "common/sources/openmp/rows.h"
#include "report/base/catalogue.h"
#include "report/base/figures.h"

static int by_wait(const void *left, const void *right)
{
    const struct holder_summary *a = left, *b = right;
    int order = figure_order(b->wait_ns, a->wait_ns);
    order = order ? order : group_key_order(a->key, b->key);
    return order ? order : place_order(&a->held_at, &b->held_at);
}

struct holder_summaries holders_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_OPENMP_HOLDERS, true}, arena);
    struct catalogue holders = CATALOGUE_OF(struct holder_summary, wait_ns, arena);
    for (size_t index = 0; index < groups.count; index++)
        for (size_t member = 0; member < groups.items[index].count; member++) {
            const struct group *group = &groups.items[index];
            const struct holder_row *row = group->members[member].row;
            struct holder_summary *holder = catalogue_item(
                &holders,
                &(struct holder_summary){
                    group->key, place_of(profile, row->holder_module, row->holder_offset), 0});
            if (holder)
                figure_add(&holder->wait_ns, row->wait_ns);
        }
    struct holder_summary *items = catalogue_close_to_array(&holders, by_wait);
    return (struct holder_summaries){items, items ? holders.count : 0};
}
