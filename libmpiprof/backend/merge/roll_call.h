/* Finds out which ranks have the profiler, for a job in which some do not.
 *
 * A rank that never joins the merge looks just like one that is still computing, and a message
 * to it could be taken by the program's own wildcard receive. So each rank signs in with the
 * launcher's name service when MPI starts, and the list is read only if the merge is held up. */
#ifndef MPIPROF_BACKEND_MERGE_ROLL_CALL_H
#define MPIPROF_BACKEND_MERGE_ROLL_CALL_H

#include "libmpiprof/backend/abi.h"

/* Call just after MPI_Init. It does nothing under an unknown launcher, or in a very large job. */
void roll_call_sign(void);

/* Waits for all the ranks that have the profiler, and returns a private communicator of them, in
 * the order of MPI_COMM_WORLD, that returns its errors. MPI_COMM_NULL on failure. */
MPI_Comm roll_call_assemble(void);

#endif
