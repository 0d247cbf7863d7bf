/* What the two programs share that merge a constructed job. */
#ifndef MPIPROF_TESTS_SCALE_DRIVER_H
#define MPIPROF_TESTS_SCALE_DRIVER_H

#include "tests/programs/scale/constructed.h"

/* The arguments are THREADS SITES. */
void driver_start(int64_t ranks, char **arguments);

/* Initializes a normalized profile, as a rank takes its own. */
void driver_take_profile(struct profile *profile, int64_t rank);

/* The same, with no sites, samples or time bins. */
void driver_take_names(struct profile *profile, int64_t rank);

/* Stands in for the look-up of symbols, whose cost does not depend on the number of ranks. */
void driver_locate(struct profile *profile);

/* As the environment sets it. */
uint64_t driver_detail_ranks(void);

/* Writes the report as a job's rank 0 does. Returns an exit status. */
int driver_report(struct profile *profile);

#endif
