/* Registers the OpenMP tool with the core, and holds its hooks. */
#ifndef MPIPROF_OMPPROF_MODEL_SOURCE_H
#define MPIPROF_OMPPROF_MODEL_SOURCE_H

#include "libompprof/code/range.h"

/* Starts the profiler for a runtime, and asks for a report. `blind_spots` says what that runtime
 * does not show, or is NULL. Returns whether the process is recording. */
bool openmp_source_start(struct code_range runtime, const char *blind_spots);

/* For a runtime that has shut down, and tells of nothing after that even if it starts again. */
void openmp_source_lose_runtime(void);

#endif
