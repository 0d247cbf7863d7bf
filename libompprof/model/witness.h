/* Tells the sampler where a thread stands in OpenMP. */
#ifndef MPIPROF_OMPPROF_MODEL_WITNESS_H
#define MPIPROF_OMPPROF_MODEL_WITNESS_H

#include "common/sources/openmp/source.h"

/* For the calling thread. Async-signal-safe. */
void witness_describe(struct openmp_context *context);

#endif
