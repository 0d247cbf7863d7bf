/* Tells every rank when the job's time axis began, by its own monotonic clock.
 *
 * Each rank compares its clock with its parent's in a binomial tree, by the quickest of a few round
 * trips. The offset is wrong by at most half of that trip, and these errors add up along the tree.
 * Ranks that read one and the same clock are exact. The real-time clock plays no part. */
#ifndef MPIPROF_BACKEND_MERGE_CLOCKS_H
#define MPIPROF_BACKEND_MERGE_CLOCKS_H

#include "libmpiprof/backend/abi.h"

/* Collective, inside MPI's init. Zero is when the first rank lets the others go. As in members.h,
 * no message is left for the program or taken from it. */
void clocks_align_at_start(MPI_Comm comm);

/* As the rank's run begins. */
void clocks_note_start(void);

/* Collective, after the run. If there was no such start, zero is when the earliest rank began. */
void clocks_align_at_end(MPI_Comm comm);

#endif
