#include "report/analysis/openmp_tasks.h"

#include "common/profile/rows/job_rows.h"
#include "common/profile/rows/openmp_rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static void add_constructs(struct task_summary *sum, const struct group *constructs)
{
    const struct construct_row *last_runner = NULL;
    for (size_t index = 0; constructs && index < constructs->count; index++) {
        const struct construct_row *row = constructs->members[index].row;
        figure_add(&sum->count, row->count);
        figure_add(&sum->run_ns, row->time_ns);
        if (row->time_ns == 0)
            continue;
        sum->threads +=
            !last_runner || last_runner->rank != row->rank || last_runner->thread != row->thread;
        last_runner = row;
    }
    if (last_runner && last_runner->rank == OTHER_RANKS)
        sum->threads = UNKNOWN;
}

static wide_int scaled_ns(wide_int timed_ns, wide_int timed, wide_int count)
{
    return timed == count ? timed_ns : figure_of((double)timed_ns * (double)count / (double)timed);
}

static struct task_summary summarise(const struct group *tasks, const struct group *constructs)
{
    struct task_summary sum = {tasks->key, .least_run_ns = UNKNOWN, .most_run_ns = UNKNOWN};
    add_constructs(&sum, constructs);
    wide_int runs = 0, timed = 0, timed_ns = 0;
    for (size_t index = 0; index < tasks->count; index++) {
        const struct task_row *row = tasks->members[index].row;
        figure_add(&runs, row->runs);
        figure_add(&timed, row->timed_creations);
        figure_add(&timed_ns, row->creation_ns);
        figure_add(&sum.undeferred, row->undeferred);
        figure_add(&sum.untied, row->untied);
        figure_add(&sum.detached, row->detached);
        figure_add(&sum.dependences, row->dependences);
        sum.least_run_ns = figure_min(sum.least_run_ns, row->least_run_ns);
        sum.most_run_ns = figure_max(sum.most_run_ns, row->most_run_ns);
        sum.creation_estimated |= row->creation_estimated != 0;
    }
    sum.not_run = figure_max(sum.count - runs, 0);
    sum.mean_run_ns = runs > 0 ? sum.run_ns / runs : UNKNOWN;
    sum.creation_ns = timed > 0 ? scaled_ns(timed_ns, timed, sum.count) : UNKNOWN;
    sum.creation_estimated |= timed > 0 && timed != sum.count;
    return sum;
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
