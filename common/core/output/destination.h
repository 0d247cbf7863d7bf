/* Where a report goes: the prefix that was asked for, and the fallbacks after it. */
#ifndef MPIPROF_CORE_OUTPUT_DESTINATION_H
#define MPIPROF_CORE_OUTPUT_DESTINATION_H

#include "common/core/output/replacing.h"
#include "common/profile/path_records.h"
#include "common/profile/state/state_image.h"

#include <limits.h>
#include <stdbool.h>

enum { PREFIX_CHOICES = 3 }; /* as asked, in the starting folder, in the temporary folder */

struct destination {
    char pattern[PATH_MAX];
    char start_folder[PATH_MAX]; /* the program may change its folder later */
    uint64_t run_started_unix_ns;
    char program[sizeof((struct launch_record *)0)->program];
    char batch_job[sizeof((struct launch_record *)0)->batch_job];   /* "" outside one */
    char batch_array[sizeof((struct launch_record *)0)->batch_job]; /* see launcher_name_batch() */
    char launch[sizeof((struct launch_record *)0)->job];
    char host[HOST_NAME_MAX + 1];
    int pid;
    int ranks;
    int exit_status; /* of a program without MPI */
    bool spawned;
    bool is_early;       /* the job is still running, and its own report will follow */
    int dump;            /* its number, from 1, if the report is one */
    bool dumps_one_rank; /* of several */
    int rank;
    bool checked;
    bool warned;
};

/* Reads the settings and the working folder. */
void destination_init(struct destination *destination) CORE_SYMBOL(destination_init);

/* Whether it is a site's log folder, which has no fallbacks. */
bool destination_is_log(const struct destination *destination) CORE_SYMBOL(destination_is_log);

/* Keep a destination in a state, and take it from there. `add_end` adds a record for a long path.
 */
void destination_save(const struct destination *destination, struct launch_record *launch,
                      struct path_end_record *(*add_end)(void));
void destination_restore(struct destination *destination, const struct state_image *image)
    CORE_SYMBOL(destination_restore);

/* Takes another pattern, from this process's working folder. It replaces what was written before
 * the first such call. */
void destination_redirect(struct destination *destination, const char *pattern)
    CORE_SYMBOL(destination_redirect);

/* A number for the job, which all its ranks agree on. */
uint64_t destination_job_key(const struct destination *destination)
    CORE_SYMBOL(destination_job_key);

/* Whether the first `length` bytes of the pattern may mean something else to another rank. */
bool destination_varies(const struct destination *destination, size_t length)
    CORE_SYMBOL(destination_varies);

/* Choice 0 is what was asked for. */
void destination_prefix(const struct destination *destination, int choice, struct prefix *prefix)
    CORE_SYMBOL(destination_prefix);

/* Warns, once, if the first choice cannot be written. Keeps errno. */
void destination_check(struct destination *destination) CORE_SYMBOL(destination_check);

#endif
