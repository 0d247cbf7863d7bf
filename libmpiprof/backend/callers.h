/* Tells the calls that MPI makes to itself, as MPI-IO does, from the program's. */
#ifndef MPIPROF_BACKEND_CALLERS_H
#define MPIPROF_BACKEND_CALLERS_H

#include "common/runtime/thread.h"

/* Whether a call returns into the MPI, one of its components, or a PMPI tool beneath us. The
 * thread may be NULL. The process must have started. */
bool caller_is_mpi(struct thread *thread, const void *return_address);

#endif
