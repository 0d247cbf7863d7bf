#include "common/core/process/snapshots.h"

#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/process/detached.h"
#include "common/core/process/this_process.h"
#include "common/core/state_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define WRITER_PROGRAM "mpiprof/snapshot-writer"

enum { WAIT_WITHOUT_MPI_S = 4, MOST_VARIABLES = 64, VARIABLES_BYTES = 1 << 16 };

struct environment {
    char *variables[MOST_VARIABLES + 1];
    char texts[VARIABLES_BYTES];
};

static struct {
    struct environment *environment; /* NULL until a writer is wanted */
    char pipe[PATH_MAX];             /* "" until one has been started */
    uint64_t deferred_at_ns;         /* 0 unless one is yet to be */
    bool has_tried;
} snapshots;

/* Elsewhere the state files outlast the job, and the user can reach them all. A site's log would
 * miss the job, though. */
static bool are_wanted(void)
{
    /* Ranks that no launcher names cannot be told from those of another job. */
    if (this_process.record->ranks > 1 && !this_process.destination.launch[0])
        return false;
    if (setting_value(SETTING_SNAPSHOT_EVERY)[0])
        return setting_ns(SETTING_SNAPSHOT_EVERY) > 0;
    return launcher_job_id() || destination_is_log(&this_process.destination) ||
           (this_process.record->ranks > 1 && !launcher_has_one_host()) ||
           (setting_number(SETTING_REPORT_AFTER) && !setting_value(SETTING_SUPERVISOR)[0]);
}

/* A copy, since the control thread cannot read the variables while the program may set one. */
static struct environment *copy_environment(void)
{
    static const char needed[] = "MPIPROF_ HOME= XDG_CACHE_HOME= TMPDIR= LD_LIBRARY_PATH= "
                                 "SLURM_JOB_ID= SLURM_JOB_END_TIME= SLURM_ARRAY_";
    struct environment *copy = memory_map(sizeof *copy);
    size_t count = 0, used = 0;
    for (char **entry = environ; copy && entry && *entry && count < MOST_VARIABLES; entry++) {
        size_t bytes = strlen(*entry) + 1;
        if (text_starts_with_any(*entry, needed) && bytes <= sizeof copy->texts - used) {
            copy->variables[count++] = memcpy(copy->texts + used, *entry, bytes);
            used += bytes;
        }
    }
    return copy;
}

static bool prepare(void)
{
    if (!snapshots.environment && are_wanted())
        snapshots.environment = copy_environment();
    return snapshots.environment != NULL;
}

static void start_writer(void)
{
    snapshots.has_tried = true;
    snapshots.deferred_at_ns = 0;
    if (!writer_pipe_path(&this_process.destination, state_file_path(), snapshots.pipe))
        return;
    int pipe = writer_pipe_claim(snapshots.pipe);
    if (pipe < 0)
        return;
    char program[PATH_MAX] = WRITER_PROGRAM;
    char *words[] = {program, (char *)state_file_path(), snapshots.pipe, NULL};
    errno = ENOENT;
    if (!plugin_path(WRITER_PROGRAM, program, sizeof program) ||
        !detached_start(words, snapshots.environment->variables, pipe)) {
        message_for_job("cannot start %s (%s). If the job dies, its counts are only on its hosts.",
                        program, strerror(errno));
        unlink(snapshots.pipe);
        snapshots.pipe[0] = '\0';
    }
    close(pipe);
}

void snapshots_start(void)
{
    if (!snapshots.has_tried && prepare())
        start_writer();
}

void snapshots_start_later(void)
{
    if (prepare())
        snapshots.deferred_at_ns = clock_read_ns(CLOCK_MONOTONIC);
}

void snapshots_poll(void)
{
    uint64_t began_ns = snapshots.deferred_at_ns;
    if (!began_ns ||
        clock_read_ns(CLOCK_MONOTONIC) - began_ns < (uint64_t)WAIT_WITHOUT_MPI_S * NS_PER_S)
        return;
    start_writer();
    writer_pipe_send(snapshots.pipe, NEWS_RUN_BEGAN, began_ns);
}

bool snapshots_tell(enum writer_news news)
{
    return snapshots_are_taken() &&
           writer_pipe_send(snapshots.pipe, news, clock_read_ns(CLOCK_MONOTONIC));
}

bool snapshots_are_taken(void)
{
    return snapshots.pipe[0];
}

void snapshots_forget(void)
{
    snapshots.pipe[0] = '\0';
    snapshots.deferred_at_ns = 0;
    snapshots.has_tried = false;
}
