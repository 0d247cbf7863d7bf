/* The profile of a job that never ran, rank by rank, from formulas that test_scale.py repeats.
 *
 * Site S calls function S / 2 modulo 8, on line 1 + S; each sixteenth site shares the line of the
 * one before. Odd ranks never reach a tenth of the sites. The rank two thirds of the way up is a
 * straggler, which spends a hundredth of the others' time in MPI. Thread 0 makes the MPI calls, and
 * every thread takes part in one parallel region. There are as many hot instructions as sites, four
 * to a line. Each rank has a file and a communicator of its own. */
#ifndef MPIPROF_TESTS_CONSTRUCTED_H
#define MPIPROF_TESTS_CONSTRUCTED_H

#include "common/profile/profile.h"
#include "common/profile/rows/job_rows.h"

/* A rank sends to those that are 1, 4, 9 and so on above it. */
enum { CONSTRUCTED_PARTNERS = 6 };

struct shape {
    int64_t ranks, threads, sites;
    int64_t seed;
    int64_t paths; /* to each hot instruction, which no other rank has; with 0, main() calls it */
};

/* Adds a rank's rows, not normalized. */
void constructed_add_rank(struct profile *profile, const struct shape *shape, int64_t rank);

/* Only those that a folded job has more of with each rank: its host, file and communicator. */
void constructed_add_names(struct profile *profile, const struct shape *shape, int64_t rank);

/* Only the rows that say whether a rank is an outlier. */
void constructed_add_threads(struct profile *profile, const struct shape *shape, int64_t rank);

/* What the look-up of symbols would add, for the sites and for the samples. */
void constructed_add_locations(struct profile *profile, const struct shape *shape);
void constructed_add_frames(struct profile *profile, const struct shape *shape);

/* Adds the thread's row, and its time in each state. */
void constructed_add_thread(struct profile *profile, const struct thread_row *thread,
                            const wide_int state_ns[TIME_STATE_COUNT]);

/* Folds a whole job's profile, which has its locations, in one step. */
void profile_fold(struct profile *profile, uint64_t detail_ranks);

#endif
