#include "report/analysis/openmp_tasks.h"

#include "common/profile/rows/job_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static void add_constructs(struct task_summary *tasks, const struct group *constructs)
{
    const struct construct_row *last_runner = NULL;
    for (size_t index = 0; constructs && index < constructs->count; index++) {
        const struct construct_row *row = constructs->members[index].row;
        figure_add(&tasks->count, row->count);
        figure_add(&tasks->run_ns, row->time_ns);
        if (row->time_ns == 0)
            continue;
        tasks->threads +=
            !last_runner || last_runner->rank != row->rank || last_runner->thread != row->thread;
        last_runner = row;
    }
    if (last_runner && last_runner->rank == OTHER_RANKS)
        tasks->threads = UNKNOWN;
}

static wide_int scaled_ns(wide_int timed_ns, wide_int timed, wide_int count)
{
    return timed == count ? timed_ns : figure_of((double)timed_ns * (double)count / (double)timed);
}

static struct task_summary summarise(const struct group *group, const struct group *constructs)
{
    struct task_summary tasks = {.key = group->key};
    group_sum(group, &tasks.sum);
    add_constructs(&tasks, constructs);
    wide_int runs = tasks.sum.runs, timed = tasks.sum.timed_creations;
    tasks.not_run = figure_max(tasks.count - runs, 0);
    tasks.mean_run_ns = runs > 0 ? tasks.run_ns / runs : UNKNOWN;
    tasks.creation_ns = timed > 0 ? scaled_ns(tasks.sum.creation_ns, timed, tasks.count) : UNKNOWN;
    tasks.creation_estimated = tasks.sum.creation_estimated || (timed > 0 && timed != tasks.count);
    return tasks;
}

static int by_run_time(const void *left, const void *right)
{
    const struct task_summary *a = left, *b = right;
    int order = figure_order(b->run_ns, a->run_ns);
    return order ? order : group_key_order(a->key, b->key);
}

struct task_summaries tasks_analyse(const struct profile *profile, struct arena *arena)
{
    struct groups tasks = groups_gather(profile, (struct grouping){ROWS_OPENMP_TASKS, true}, arena);
    struct task_summaries all = {arena_array(arena, tasks.count, sizeof *all.items), 0};
    if (!all.items || tasks.count == 0)
        return all;
    struct groups constructs =
        groups_gather(profile, (struct grouping){ROWS_CONSTRUCTS, true}, arena);
    for (; all.count < tasks.count; all.count++) {
        const struct group *group = &tasks.items[all.count];
        all.items[all.count] = summarise(group, groups_find(&constructs, group->key));
    }
    qsort(all.items, all.count, sizeof *all.items, by_run_time);
    return all;
}
