/* mpiprof control: stops, starts, resets or dumps the profile of a running job. The request goes to
 * its processes through their state files, and to other hosts through the folder of its snapshots.
 */
#include "cli/commands.h"
#include "cli/snapshots/asking.h"
#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/profile/state/selective.h"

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
        message_print("no such job is running here. For one on other hosts, give its prefix or its "
                      "batch job's number.");
    else if (count > 1)
        message_print("%zu jobs are running here. Choose one with --job; `mpiprof status` lists "
                      "them.",
                      count);
    return count == 1 ? found : NULL;
}

/* The snapshots that were read to find the job are from before the request. */
static bool dump_anew(const struct found_job *job, int number)
{
    if (!job->snapshot_folder)
        return recovered_dump(job, number);
    struct state_scan scan = {0};
    jobs_find_named(&scan, job->snapshot_folder);
    bool written = recovered_dump(scan.job_count ? scan.jobs : job, number);
    scan_release(&scan);
    return written;
}

static bool act(const struct found_job *job, const struct action *action)
{
    struct replies replies =
        job->snapshot_folder
            ? hosts_ask(job->snapshot_folder, job->states->ranks, action->request).replies
            : job_send_request(job, action->request);
    if (replies.count && action->request == REQUEST_DUMP && !dump_anew(job, replies.dumps))
        return false;
    if (replies.count)
        printf("%s the profile of job %d on %zu of its %d %s.\n", action->done,
               (int)job->states->pid, replies.count, (int)job->states->ranks,
               job->states->ranks == 1 ? "rank" : "ranks");
    if (job->snapshot_folder && (int64_t)replies.count < job->states->ranks)
        message_print("%lld ranks did not answer. They have ended, are suspended, or have yet to "
                      "start MPI.",
                      (long long)job->states->ranks - (long long)replies.count);
    return job->snapshot_folder ? (int64_t)replies.count == job->states->ranks
                                : replies.count == job->running;
}

int command_control(int argc, char **argv)
{
    const char *chosen = NULL;
    const struct usage usage = {
        "Usage: mpiprof control start|stop|reset|dump [JOB...] [--job NUMBER]\n\n"
        "Starts or stops profiling in a running job's ranks, discards what they have measured, or\n"
        "writes a numbered report of it so far. The job itself runs on.\n\n" JOB_OPERAND_HELP,
        {
            {"job", "NUMBER", JOB_OPTION_HELP, .text = &chosen},
        },
        "  mpiprof run --paused -- mpirun -np 4 ./app &\n"
        "  mpiprof control start\n"
        "  mpiprof control dump 1234567",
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
    const struct found_job *job =
        jobs_find(&scan, operands.words + 1, chosen) ? only_running_job(&scan) : NULL;
    bool done = job && act(job, action);
    scan_release(&scan);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
