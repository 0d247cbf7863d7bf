/* mpiprof clean: removes the state files of processes that have ended. */
#include "cli/commands.h"
#include "cli/states/jobs.h"
#include "cli/states/recovered.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/run_marker.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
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

static void remove_marker(const char *path)
{
    remove_if_abandoned(path, "[1-9]*-[1-9]*" RUN_MARKER_ENDING);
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
    size_t removed = 0, failed = 0;
    /* A job that still runs keeps all its files: a rank that has died explains why it hangs. */
    for (const struct found_job *job = scan->jobs; job < scan->jobs + scan->job_count; job++)
        for (size_t index = 0; !job->running && index < job->count; index++)
            if (job->states[index].status == PROCESS_STATUS_ENDED || other_hosts)
                ++*(remove_state(&job->states[index]) ? &removed : &failed);
    printf("Removed %s, and kept %zu.\n",
           phrase_count_of((int64_t)(removed + unreadable_removed), "state file").text,
           scan->state_count - removed);
    return failed == 0 && scan->refused == unreadable_removed;
}

int command_clean(int argc, char **argv)
{
    bool other_hosts = false;
    const struct usage usage = {
        "Usage: mpiprof clean [STATE_DIR...] [--other-hosts]\n\n"
        "Removes the state files of jobs that died, which can then not be recovered. Those of\n"
        "running jobs are kept.",
        {
            {"other-hosts", NULL,
             "Also remove files that were written on other hosts or in other containers. Be sure "
             "that their jobs have ended.",
             .flag = &other_hosts},
        },
        "  mpiprof clean\n"
        "  mpiprof clean states --other-hosts",
    };
    struct state_scan scan = {
        .on_refusal = remove_unreadable, .on_marker = remove_marker, .counts_launchers = true};
    jobs_find(&scan, usage_read_options(&usage, argc, argv).words);
    bool done = clean(&scan, other_hosts);
    scan_release(&scan);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
