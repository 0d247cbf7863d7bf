/* Waiting for other ranks without taking a core from them, as MPI's own waits would. */
#ifndef MPIPROF_BACKEND_MERGE_PATIENCE_H
#define MPIPROF_BACKEND_MERGE_PATIENCE_H

#include "libmpiprof/backend/abi.h"

#include <stdbool.h>
#include <stdint.h>

/* Only for ranks that the roll call has found: they will come, unless the job itself is stuck. */
#define FOREVER_NS UINT64_MAX

/* Returns whether the request completed, or failed, within the time. Time for which the process
 * was suspended does not count. */
bool wait_patiently(MPI_Request *request, uint64_t limit_ns);

#endif
