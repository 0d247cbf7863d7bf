/* Sorts a survey's states into jobs. The ranks exchanged no message for this, so a job is the
 * states that the launcher gave one name, until a rank comes a second time. */
#include "cli/states/survey.h"
#include "common/base/message.h"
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

void survey_find_jobs(struct survey *survey)
{
    if (survey->state_count == 0)
        return;
    survey->jobs = calloc(survey->state_count, sizeof *survey->jobs);
    if (!survey->jobs) {
        message_print("there is too little memory to sort the state files.");
        survey->refused++;
        return;
    }
    qsort(survey->states, survey->state_count, sizeof *survey->states, by_name_and_start);
    for (size_t next = 0; next < survey->state_count;) {
        struct found_job job = take_job(&survey->states[next], survey->state_count - next);
        next += job.count;
        if (survey->counts_launchers || job.states->has_report)
            survey->jobs[survey->job_count++] = job;
    }
    qsort(survey->jobs, survey->job_count, sizeof *survey->jobs, newest_first);
}

void survey_remove_launchers(const struct survey *survey)
{
    for (size_t index = 0; index < survey->state_count; index++)
        if (survey->states[index].status == PROCESS_STATUS_ENDED &&
            !survey->states[index].has_report)
            unlink(survey->states[index].path);
}
