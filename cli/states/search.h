/* Finds whole jobs: in the state files on this host, and in the snapshots of all their hosts. That
 * takes a second or so for a job that runs elsewhere, and a few for one that was killed there. */
#ifndef MPIPROF_CLI_STATES_SEARCH_H
#define MPIPROF_CLI_STATES_SEARCH_H

#include "cli/states/jobs.h"

#define JOB_OPERAND_HELP                                                                           \
    "A JOB is an output prefix, a batch job's number, or a folder of state files or snapshots.\n"  \
    "With none, it takes this host's jobs, and those with snapshots in the current folder.\n"      \
    "A host's state files are in /dev/shm/mpiprof-UID, or in MPIPROF_STATE_DIR if that is set."

#define JOB_OPTION_HELP "Take only the job that `mpiprof status` gives this number."

/* Finds the jobs that `words` name, a list that ends in NULL. If `chosen` is not NULL, keeps only
 * those with that number, and complains and returns false if there is none. */
bool jobs_find(struct state_scan *scan, char **words, const char *chosen);

/* The same for one prefix or batch job number, in silence. */
void jobs_find_named(struct state_scan *scan, const char *name);

/* As jobs_group(), having added the snapshots of the scan's jobs that are not all in view. */
void jobs_group_with_snapshots(struct state_scan *scan);

/* Adds the snapshots of the jobs that an `mpiprof run` started. Needs its settings. */
void scan_add_supervised(struct state_scan *scan, int64_t supervisor, uint64_t run_started_unix_ns);

#endif
