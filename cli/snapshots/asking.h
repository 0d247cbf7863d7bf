/* Puts a request to all of a job's hosts, and waits for the snapshots that answer it. This is also
 * how a job is known to be running, from a host that cannot see its processes. */
#ifndef MPIPROF_CLI_SNAPSHOTS_ASKING_H
#define MPIPROF_CLI_SNAPSHOTS_ASKING_H

#include "cli/snapshots/folder.h"
#include "cli/states/requests.h"

struct answers {
    /* A snapshot is an answer if it has read this many requests. UINT64_MAX if there was no need
     * to ask, and 0 if that could not be done. */
    uint64_t request_count;
    struct replies replies;
};

/* Waits a few seconds at most. `ranks` may be 0 if the folder has a snapshot. */
struct answers hosts_ask(const char *folder, int64_t ranks, enum control_request request);

#endif
