/* Groups the state files of a scan into jobs. */
#ifndef MPIPROF_CLI_STATES_JOBS_H
#define MPIPROF_CLI_STATES_JOBS_H

#include "cli/states/scan.h"

#define JOB_OPTION_HELP "Take only the job that `mpiprof status` gives this number."

/* A process that gets no report of its own, such as a launcher or a job script, is no job. */
void jobs_group(struct state_scan *scan);

/* Scans the folders and files in `paths`, which ends in NULL, and groups them. If there are none,
 * it scans the folder that the settings name. */
void jobs_find(struct state_scan *scan, char **paths);

/* Keeps only the job that the user named, if `typed` is not NULL. Complains if there is none. */
bool jobs_choose(struct state_scan *scan, const char *typed);

/* Removes the files of the processes that are no job, if they have ended. */
void jobs_remove_launcher_files(const struct state_scan *scan);

#endif
