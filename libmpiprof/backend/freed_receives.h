/* Receives that the program freed before they completed. Only a status says how much arrives, so
 * the profiler keeps such a request, and frees it itself later. */
#ifndef MPIPROF_BACKEND_FREED_RECEIVES_H
#define MPIPROF_BACKEND_FREED_RECEIVES_H

#include "libmpiprof/backend/call.h"

/* Counts those that have completed by now, and frees them all. */
void freed_receives_release(void);

/* These run before their calls. In MPICH a request keeps its communicator alive, so one that we
 * held would put off the delete callbacks, and MPI_Comm_disconnect would wait for it for ever. */
void rule_freeing(const struct call *call);
void rule_disconnecting(const struct call *call);

#endif
