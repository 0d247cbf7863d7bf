#include "report/analysis/openmp.h"

#include "common/profile/openmp_rows.h"
#include "report/analysis/figures.h"

#include <stdlib.h>

static void add_row(struct construct_figures *sum, const struct construct_row *row)
{
    figure_add(&sum->count, row->count);
    figure_add(&sum->time_ns, row->time_ns);
    figure_add(&sum->work_ns, row->work_ns);
    figure_add(&sum->wait_ns, row->wait_ns);
}

static struct construct_summary summarise(const struct profile *profile, const struct group *group,
                                          struct arena *arena)
{
    struct construct_summary sum = {
        .key = group->key,
        .time = spread_of_group(profile, group, offsetof(struct construct_row, time_ns)),
        .threads = arena_array(arena, group->count, sizeof *sum.threads),
    };
    struct construct_thread *thread = NULL;
    for (size_t index = 0; sum.threads && index < group->count; index++) {
        const struct construct_row *row = group->members[index].row;
        if (!thread || thread->rank != row->rank || thread->thread != row->thread) {
            thread = &sum.threads[sum.thread_count++];
            *thread = (struct construct_thread){.rank = row->rank, .thread = row->thread};
        }
        add_row(&thread->figures, row);
        add_row(&sum.total, row);
    }
    return sum;
}

static int by_time(const void *left, const void *right)
{
    const struct construct_summary *a = left, *b = right;
    int order = figure_order(b->total.time_ns, a->total.time_ns);
    return order ? order : group_key_order(a->key, b->key);
}

struct construct_summaries constructs_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_CONSTRUCTS, "kind", NULL, true}, arena);
    struct construct_summaries all = {arena_array(arena, groups.count, sizeof *all.items), 0};
    if (!all.items)
        return all;
    for (; all.count < groups.count; all.count++)
        all.items[all.count] = summarise(profile, &groups.items[all.count], arena);
    qsort(all.items, all.count, sizeof *all.items, by_time);
    return all;
}
