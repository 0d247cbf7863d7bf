/* The OpenMP side of the process's measured time. */
#ifndef MPIPROF_OMPPROF_MODEL_RUN_H
#define MPIPROF_OMPPROF_MODEL_RUN_H

#include "libompprof/code/range.h"

/* Starts the profiler for a runtime, and asks for a report. `blind_spots` says what that runtime
 * does not show, or is NULL. Returns whether the process is recording. */
bool run_start(struct code_range runtime, const char *blind_spots);

/* For a runtime that has shut down, and tells of nothing after that even if it starts again. */
void run_lose_runtime(void);

#endif
