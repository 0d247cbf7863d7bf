/* The named pipe, in the state folder, through which a job's ranks reach the process that writes
 * their host's snapshots. That process holds it open and locked, and reads a message only when it
 * has acted on it. So a sender can wait for that, and can give up at any time. */
#ifndef MPIPROF_CORE_OUTPUT_WRITER_PIPE_H
#define MPIPROF_CORE_OUTPUT_WRITER_PIPE_H

#include "common/core/output/destination.h"

#define WRITER_PIPE_ENDING ".writer"

enum writer_news {
    NEWS_RUN_BEGAN,
    NEWS_RANK_QUITS, /* it is about to end the job, with no report */
    NEWS_REPORTED,   /* the snapshots are no longer needed */
};

struct writer_message {
    uint64_t news;
    uint64_t monotonic_ns; /* when it happened */
};

/* For the job and host of a destination, and the state file of one of the job's processes. */
bool writer_pipe_path(const struct destination *destination, const char *state_path,
                      char path[PATH_MAX]) CORE_SYMBOL(writer_pipe_path);

/* Returns the locked pipe, or -1 if it has a writer already or cannot be made. */
int writer_pipe_claim(const char *path);

/* Never blocks. Unless the news is that a run began, it then waits up to 2 s for the writer to act.
 * False if there is no writer. Call where SIGPIPE is blocked, or ends nothing of value. */
bool writer_pipe_send(const char *path, enum writer_news news, uint64_t monotonic_ns)
    CORE_SYMBOL(writer_pipe_send);

void writer_pipe_remove_if_unread(const char *path) CORE_SYMBOL(writer_pipe_remove_if_unread);

#endif
