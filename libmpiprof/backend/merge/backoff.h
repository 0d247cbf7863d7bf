/* Waiting for other ranks without taking a core from them, as MPI's own waits would. */
#ifndef MPIPROF_BACKEND_MERGE_BACKOFF_H
#define MPIPROF_BACKEND_MERGE_BACKOFF_H

#include "libmpiprof/backend/abi.h"

#include <stdbool.h>
#include <stdint.h>

/* Returns whether the request completed, or failed, within the time. Time for which the process
 * was suspended does not count. */
bool wait_with_backoff(MPI_Request *request, uint64_t limit_ns);

/* The largest of the ranks' values, once all have given one. The wait has no limit, so it is only
 * for ranks that the roll call has found: they will come, unless the job itself is stuck.
 *
 * It serves for barriers and broadcasts too, since those send one way only between some pairs of
 * ranks. MPICH's finalize can hang on such a connection: see roll_call_dismiss(). */
int max_with_backoff(int value, MPI_Comm comm);

/* The same for each of several, in place. */
void maxima_with_backoff(int *values, int count, MPI_Comm comm);

#endif
