/* Records the collective calls of MPI-IO, with what the report needs to tell their waiting from
 * their transfer: how long the thread was on its way to them, and how long the file system took. */
#ifndef MPIPROF_BACKEND_FILE_WAITS_H
#define MPIPROF_BACKEND_FILE_WAITS_H

#include "libmpiprof/backend/call.h"

/* The ranks that opened a file together. */
struct file_group {
    int first_world_rank; /* negative if unknown */
    int ranks;            /* 0 if unknown */
};

/* Before a collective call. */
void file_waits_arrive(const struct call *call);

/* After any call on a file; one that did not arrive is not collective, and is left out. `traffic`
 * is what the call's time counts for, or NULL. */
void file_waits_leave(const struct call *call, struct file_group group,
                      const struct traffic_key *traffic, uint64_t bytes);

/* After a wait that completed nonblocking collectives on a file, and no message. */
void file_waits_complete(const struct call *call, const struct traffic_key *traffic);

#endif
