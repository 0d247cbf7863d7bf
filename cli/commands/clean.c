/* mpiprof clean: removes the state files and snapshots of processes that have ended. */
#include "cli/commands.h"
#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/run_marker.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
#include "common/core/output/writer_pipe.h"
#include "report/base/phrases.h"

#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t unreadable_removed;

/* For a file that cannot be read: its name says whether it is ours, and starts with its pid. */
static bool remove_if_abandoned(const char *path, const char *pattern)
{
    const char *name = text_base_name(path);
    return fnmatch(pattern, name, 0) == 0 && kill((pid_t)strtol(name, NULL, 10), 0) != 0 &&
           errno == ESRCH && unlink(path) == 0;
}

static void remove_unreadable(const char *path)
{
    unreadable_removed += remove_if_abandoned(path, "[1-9]*-??????" STATE_FILE_ENDING);
}

static void remove_marker_or_pipe(const char *path)
{
    remove_if_abandoned(path, "[1-9]*-[1-9]*" RUN_MARKER_ENDING);
    if (fnmatch("*" WRITER_PIPE_ENDING, path, 0) == 0)
        writer_pipe_remove_if_unread(path);
}

static bool remove_state(const struct found_state *state)
{
    bool removed = state_remove(state);
    if (!removed)
        message_print("cannot remove %s (%s).", state->path, strerror(errno));
    return removed;
}

static bool clean(const struct state_scan *scan, bool other_hosts)
{
    size_t files = 0, removed = 0, failed = 0, snapshots = 0;
    for (size_t index = 0; index < scan->state_count; index++)
        files += scan->states[index].has_file;
    /* A job that still runs keeps all its files: a rank that has died explains why it hangs. */
    for (const struct found_job *job = scan->jobs; job < scan->jobs + scan->job_count; job++) {
        if (!job->running && (!job->unknown || other_hosts))
            snapshots += job_remove_snapshots(job);
        for (size_t index = 0; !job->running && index < job->count; index++)
            if (job->states[index].status == PROCESS_STATUS_ENDED || other_hosts)
                *(remove_state(&job->states[index]) ? &removed : &failed) +=
                    job->states[index].has_file;
    }
    printf("Removed %s, and kept %zu.\n",
           phrase_count_of((int64_t)(removed + unreadable_removed), "state file").text,
           files - removed);
    if (snapshots)
        printf("Removed %s.\n", phrase_count_of((int64_t)snapshots, "snapshot").text);
    return failed == 0 && scan->refused == unreadable_removed;
}

int command_clean(int argc, char **argv)
{
    bool other_hosts = false;
    const struct usage usage = {
        "Usage: mpiprof clean [JOB...] [--other-hosts]\n\n"
        "Removes the state files and snapshots of jobs that died, which can then not be "
        "recovered.\n"
        "Those of running jobs are kept.\n\n" JOB_OPERAND_HELP,
        {
            {"other-hosts", NULL,
             "Also remove files that were written on other hosts or in other containers. Be sure "
             "that their jobs have ended.",
             .flag = &other_hosts},
        },
        "  mpiprof clean\n"
        "  mpiprof clean states --other-hosts",
    };
    struct state_scan scan = {.on_refusal = remove_unreadable,
                              .on_other_file = remove_marker_or_pipe,
                              .counts_launchers = true};
    jobs_find(&scan, usage_read_options(&usage, argc, argv).words, NULL);
    bool done = clean(&scan, other_hosts);
    scan_release(&scan);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
