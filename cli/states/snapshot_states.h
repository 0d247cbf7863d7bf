/* Adds the states in a job's snapshots to those that were found in files. */
#ifndef MPIPROF_CLI_STATES_SNAPSHOT_STATES_H
#define MPIPROF_CLI_STATES_SNAPSHOT_STATES_H

#include "cli/snapshots/file.h"
#include "cli/states/jobs.h"

/* Asks the hosts for fresh snapshots first. The ranks of a host that does not answer count as
 * ended. `folder` is a real path, and is taken only once. `ranks` is 0 if unknown. */
void scan_add_snapshots(struct state_scan *scan, const char *folder, int64_t ranks);

/* One host's, as it is. `request_count` is from hosts_ask(), or 0 if the hosts were not asked.
 * Returns whether it held any state, of use or not. */
bool scan_add_snapshot(struct state_scan *scan, const char *path, const char *folder,
                       uint64_t request_count);

#endif
