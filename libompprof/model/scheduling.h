/* The time that a runtime takes to hand out a loop's chunks. No event tells of it, and a chunk can
 * cost less than a wrapper would. So it is taken from samples: those under a call of one of the
 * runtime's functions for the next chunk. */
#ifndef MPIPROF_OMPPROF_MODEL_SCHEDULING_H
#define MPIPROF_OMPPROF_MODEL_SCHEDULING_H

#include "libompprof/code/range.h"

/* Finds those functions. It takes the loader's lock. */
void scheduling_add_runtime(struct code_range code);

/* An openmp_sample_listener. */
bool scheduling_take_sample(const void *return_address, uint64_t time_ns);

#endif
