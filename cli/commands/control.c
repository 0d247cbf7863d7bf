/* mpiprof control: stops, starts, resets or dumps the profile of a running job. */
#include "cli/commands.h"
#include "cli/states/jobs.h"
#include "cli/states/recovered.h"
#include "cli/states/send_request.h"
#include "cli/usage.h"
#include "common/base/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct action {
    const char *name;
    enum control_request request;
    const char *done;
} actions[] = {
    {"start", REQUEST_START, "Started"},
    {"stop", REQUEST_STOP, "Stopped"},
    {"reset", REQUEST_RESET, "Reset"},
    {"dump", REQUEST_DUMP, "Dumped"},
};

static const struct found_job *only_running_job(const struct state_scan *scan)
{
    const struct found_job *found = NULL;
    size_t count = 0;
    for (const struct found_job *job = scan->jobs; job < scan->jobs + scan->job_count; job++)
        if (job->running) {
            found = job;
            count++;
        }
    if (count == 0)
        message_print("no such job is running here. Run this on the job's hosts, with its "
                      "MPIPROF_STATE_DIR.");
    else if (count > 1)
        message_print("%zu jobs are running here. Choose one with --job; `mpiprof status` lists "
                      "them.",
                      count);
    return count == 1 ? found : NULL;
}

static bool act(const struct found_job *job, const struct action *action)
{
    struct replies replies = job_send_request(job, action->request);
    bool done = replies.count == job->running;
    if (replies.count && action->request == REQUEST_DUMP && !recovered_dump(job, replies.dumps))
        return false;
    if (replies.count)
        printf("%s the profile of job %d on %zu of its %d %s.\n", action->done,
               (int)job->states->pid, replies.count, (int)job->states->ranks,
               job->states->ranks == 1 ? "rank" : "ranks");
    return done;
}

int command_control(int argc, char **argv)
{
    const char *chosen = NULL;
    const struct usage usage = {
        "Usage: mpiprof control start|stop|reset|dump [STATE_DIR...] [--job NUMBER]\n\n"
        "Starts or stops profiling in a running job's ranks on this host, discards what they have\n"
        "measured, or writes a numbered report of it so far. The job itself runs on.",
        {
            {"job", "NUMBER", JOB_OPTION_HELP, .text = &chosen},
        },
        "  mpiprof run --paused -- mpirun -np 4 ./app &\n"
        "  mpiprof control start",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    if (operands.count == 0)
        return usage_error("give an action (start, stop, reset, dump)");
    const struct action *action = actions;
    while (action < actions + COUNT_OF(actions) && strcasecmp(action->name, operands.words[0]) != 0)
        action++;
    if (action == actions + COUNT_OF(actions))
        return usage_error("\"%s\" is not an action (valid actions: start, stop, reset, dump)",
                           operands.words[0]);

    struct state_scan scan = {0};
    jobs_find(&scan, operands.words + 1);
    const struct found_job *job = jobs_choose(&scan, chosen) ? only_running_job(&scan) : NULL;
    bool done = job && act(job, action);
    scan_release(&scan);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
