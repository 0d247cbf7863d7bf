#include "report/analysis/openmp.h"

#include "report/base/figures.h"

#include <stdlib.h>

void construct_figures_add(struct construct_figures *sum, const struct construct_row *row)
{
    figure_add(&sum->count, row->count);
    figure_add(&sum->time_ns, row->time_ns);
    figure_add(&sum->work_ns, row->work_ns);
    figure_add(&sum->wait_ns, row->wait_ns);
    figure_add(&sum->closing_wait_ns, row->closing_wait_ns);
    figure_add(&sum->startup_ns, row->startup_ns);
    figure_add(&sum->shutdown_ns, row->shutdown_ns);
    figure_add(&sum->before_init_ns, row->before_init == 1 ? row->time_ns : 0);
    sum->estimated |= row->estimated == 1;
}

/* An unknown part takes nothing away. */
static wide_int less_ns(wide_int whole_ns, wide_int part_ns)
{
    return figure_max(whole_ns - figure_max(part_ns, 0), 0);
}

wide_int construct_body_ns(const struct construct_figures *figures)
{
    wide_int busy_ns = less_ns(figures->time_ns, figures->wait_ns);
    return less_ns(less_ns(busy_ns, figures->startup_ns), figures->shutdown_ns);
}

wide_int construct_entry_wait_ns(const struct construct_figures *figures)
{
    return figures->closing_wait_ns == UNKNOWN
               ? UNKNOWN
               : less_ns(figures->wait_ns, figures->closing_wait_ns);
}

bool construct_is_region(const char *kind)
{
    return strcmp(kind, "parallel") == 0 || strcmp(kind, "teams") == 0;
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
        construct_figures_add(&thread->figures, row);
        construct_figures_add(&sum.total, row);
        figure_add(&sum.wait_in_run_ns, row->before_init == 1 ? 0 : row->wait_ns);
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
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_CONSTRUCTS, true}, arena);
    struct construct_summaries all = {arena_array(arena, groups.count, sizeof *all.items), 0};
    if (!all.items)
        return all;
    for (; all.count < groups.count; all.count++)
        all.items[all.count] = summarise(profile, &groups.items[all.count], arena);
    qsort(all.items, all.count, sizeof *all.items, by_time);
    return all;
}
