/* A timeline for a constructed rank, as full as a real one can be. */
#ifndef MPIPROF_TESTS_CONSTRUCTED_BINS_H
#define MPIPROF_TESTS_CONSTRUCTED_BINS_H

#include "common/profile/profile.h"

/* Spreads the rows of one rank evenly over its run. Each coarse bin has other sites and stacks
 * than the one before, and the rest. */
void constructed_add_bins(struct profile *profile);

#endif
