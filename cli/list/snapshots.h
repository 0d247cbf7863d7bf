/* Adds to a listing the job that a folder of snapshots is of. The job may be another user's. So
 * nothing is asked of its hosts, and none of its programs is opened to name its lines. */
#ifndef MPIPROF_CLI_LIST_SNAPSHOTS_H
#define MPIPROF_CLI_LIST_SNAPSHOTS_H

#include "report/list/listing.h"

/* The descriptor is of the folder, and stays open. */
void snapshots_list(struct listing *listing, struct listed_file folder, int descriptor);

#endif
