#include "cli/states/jobs.h"

#include "common/base/message.h"
#include "common/base/settings.h"
#include "report/base/figures.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int by_name(const struct found_state *a, const struct found_state *b)
{
    int order = strcmp(a->job, b->job);
    return order ? order : figure_order(a->ranks, b->ranks);
}

static int by_name_and_start(const void *left, const void *right)
{
    const struct found_state *a = left, *b = right;
    int order = by_name(a, b);
    if (!order)
        order = figure_order(a->started_unix_s, b->started_unix_s);
    return order ? order : figure_order(a->pid, b->pid);
}

static int by_rank(const void *left, const void *right)
{
    const struct found_state *a = left, *b = right;
    return figure_order(a->rank, b->rank);
}

static int newest_first(const void *left, const void *right)
{
    const struct found_state *a = ((const struct found_job *)left)->states;
    const struct found_state *b = ((const struct found_job *)right)->states;
    int order = figure_order(b->started_unix_s, a->started_unix_s);
    return order ? order : figure_order(b->pid, a->pid);
}

/* Ranks exchange no message to name their job. So a job is a series of states with one name from
 * the launcher, in order of start, and ends where a rank comes a second time. */
static struct found_job take_job(struct found_state *states, size_t most)
{
    struct found_job job = {.states = states};
    struct table ranks;
    table_init(&ranks);
    for (; job.count < most && by_name(states, &states[job.count]) == 0; job.count++) {
        struct found_state *state = &states[job.count];
        struct table_entry *seen = table_claim(&ranks, (uint64_t)state->rank + 1);
        if (seen && seen->value)
            break;
        if (seen)
            seen->value = state;
        job.running += state->status == PROCESS_STATUS_RUNNING;
        job.unknown += state->status == PROCESS_STATUS_UNKNOWN;
    }
    table_release(&ranks);
    qsort(states, job.count, sizeof *states, by_rank);
    return job;
}

void jobs_group(struct state_scan *scan)
{
    if (scan->state_count == 0)
        return;
    scan->jobs = calloc(scan->state_count, sizeof *scan->jobs);
    if (!scan->jobs) {
        message_print("there is too little memory to sort the state files.");
        scan->refused++;
        return;
    }
    qsort(scan->states, scan->state_count, sizeof *scan->states, by_name_and_start);
    for (size_t next = 0; next < scan->state_count;) {
        struct found_job job = take_job(&scan->states[next], scan->state_count - next);
        next += job.count;
        if (scan->counts_launchers || job.states->has_report)
            scan->jobs[scan->job_count++] = job;
    }
    qsort(scan->jobs, scan->job_count, sizeof *scan->jobs, newest_first);
}

void jobs_find(struct state_scan *scan, char **paths)
{
    settings_load(environ);
    if (!*paths)
        scan_add(scan, "");
    for (; *paths; paths++)
        scan_add(scan, *paths);
    jobs_group(scan);
}

bool jobs_choose(struct state_scan *scan, const char *typed)
{
    if (!typed)
        return true;
    char *rest;
    int64_t pid = strtoll(typed, &rest, 10);
    for (size_t index = 0; !*rest && index < scan->job_count; index++)
        if (scan->jobs[index].states->pid == pid) {
            scan->jobs[0] = scan->jobs[index];
            scan->job_count = 1;
            return true;
        }
    message_print("there is no job %s here. `mpiprof status` lists the jobs.", typed);
    return false;
}

void jobs_remove_launcher_files(const struct state_scan *scan)
{
    for (size_t index = 0; index < scan->state_count; index++)
        if (scan->states[index].status == PROCESS_STATUS_ENDED && !scan->states[index].has_report)
            unlink(scan->states[index].path);
}
