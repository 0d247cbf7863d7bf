/* The profiler asks for the statuses that the program ignores, and that changes which failures Open
 * MPI's MPI_Waitall reports. Up to 5.0.9, it overlooks a failed persistent request only if it has
 * statuses to fill; later versions overlook most failures if it has none.
 *
 * An error handler may end the job, so the result must be corrected before MPI_Waitall sees it.
 * Open MPI keeps the function that waits in a table, for its components to replace, and we replace
 * it. */
#ifndef MPIPROF_BACKEND_OWN_STATUSES_H
#define MPIPROF_BACKEND_OWN_STATUSES_H

#include "libmpiprof/backend/call_context.h"

/* Before the first MPI_Waitall; later calls do nothing. Keeps errno. */
void own_statuses_prepare(void);

/* Just before each. NULL if the statuses are the program's. */
ALWAYS_INLINE void own_statuses_announce(const MPI_Status *statuses)
{
#if defined OPEN_MPI
    call_context.own_statuses = statuses;
#else
    (void)statuses;
#endif
}

#endif
