/* When a host's snapshots are written. Every host works out the same times, counted on its own
 * clock from the end of MPI's init, so that their snapshots are of one moment whatever their
 * clocks say. Larger jobs write more rarely, for the sake of the file system. */
#ifndef MPIPROF_CLI_SNAPSHOTS_SCHEDULE_H
#define MPIPROF_CLI_SNAPSHOTS_SCHEDULE_H

#include "common/base/clock.h"

#define SECONDS_NS(count) ((count) * (uint64_t)NS_PER_S)

/* A host looks for requests at each multiple of this. */
static inline uint64_t schedule_poll_ns(int64_t ranks)
{
    enum { RANKS_PER_SECOND = 1000, LONGEST_S = 10 };
    return SECONDS_NS(min_u64(max_u64((uint64_t)ranks / RANKS_PER_SECOND, 1), LONGEST_S));
}

/* By then a job can be found, even if its first snapshots come later. */
enum { SCHEDULE_FOUND_AFTER_S = 5 };

/* The first time after `run_ns`. The gaps double up to a minute: 5, 10, 20, 40, 80, 140 s. A rank's
 * copy takes under 1 ms, and all ranks may share a host, so each adds a second to the first gap. */
static inline uint64_t schedule_next_ns(int64_t ranks, uint64_t run_ns)
{
    enum { START_UP_S = 1, USUAL_S = 60, RANKS_PER_SECOND = 25, LONGEST_S = 600 };
    uint64_t next_s =
        min_u64(max_u64(START_UP_S + (uint64_t)ranks, SCHEDULE_FOUND_AFTER_S), USUAL_S);
    uint64_t large_job_s = min_u64((uint64_t)ranks / RANKS_PER_SECOND, LONGEST_S);
    while (SECONDS_NS(next_s) <= run_ns)
        next_s += max_u64(min_u64(next_s, USUAL_S), large_job_s);
    return SECONDS_NS(next_s);
}

#endif
