#include "report/analysis/openmp.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"

#include <stdlib.h>

void construct_figures_add(struct construct_figures *figures, const struct construct_row *row)
{
    row_accumulate(schema_of(ROWS_CONSTRUCTS), &figures->sum, row);
    figure_add(&figures->before_init_ns, row->before_init == 1 ? row->time_ns : 0);
    figures->estimated |= row->estimated == 1;
}

/* An unknown part takes nothing away. */
static wide_int less_ns(wide_int whole_ns, wide_int part_ns)
{
    return figure_max(whole_ns - figure_max(part_ns, 0), 0);
}

wide_int construct_body_ns(const struct construct_figures *figures)
{
    wide_int busy_ns = less_ns(figures->sum.time_ns, figures->sum.wait_ns);
    return less_ns(less_ns(busy_ns, figures->sum.startup_ns), figures->sum.shutdown_ns);
}

wide_int construct_entry_wait_ns(const struct construct_figures *figures)
{
    return figures->sum.closing_wait_ns == UNKNOWN
               ? UNKNOWN
               : less_ns(figures->sum.wait_ns, figures->sum.closing_wait_ns);
}

bool construct_is_region(const char *kind)
{
    return strcmp(kind, "parallel") == 0 || strcmp(kind, "teams") == 0;
}

static struct construct_summary summarise(const struct profile *profile, const struct group *group,
                                          struct arena *arena)
{
    struct construct_summary construct = {
        .key = group->key,
        .time = spread_of_group(profile, group, offsetof(struct construct_row, time_ns)),
        .threads = arena_array(arena, group->count, sizeof *construct.threads),
    };
    struct construct_thread *thread = NULL;
    for (size_t index = 0; construct.threads && index < group->count; index++) {
        const struct construct_row *row = group->members[index].row;
        if (!thread || thread->rank != row->rank || thread->thread != row->thread) {
            thread = &construct.threads[construct.thread_count++];
            *thread = (struct construct_thread){.rank = row->rank, .thread = row->thread};
        }
        construct_figures_add(&thread->figures, row);
        construct_figures_add(&construct.total, row);
        figure_add(&construct.wait_in_run_ns, row->before_init == 1 ? 0 : row->wait_ns);
    }
    return construct;
}

static int by_time(const void *left, const void *right)
{
    const struct construct_summary *a = left, *b = right;
    int order = figure_order(b->total.sum.time_ns, a->total.sum.time_ns);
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
