/* Keeps the errors of the profiler's own MPI calls from the program's handlers, which by default
 * end the job. Only between MPI_Init and MPI_Finalize, and with no other thread in MPI. */
#ifndef MPIPROF_BACKEND_ERRORS_H
#define MPIPROF_BACKEND_ERRORS_H

#include "common/core/thread.h"
#include "libmpiprof/backend/abi.h"

/* Use this for MPI_ERRORS_RETURN. */
MPI_Errhandler errors_return_handler(void);

/* Errors that concern no communicator are raised on the world in MPI-3, and on self in MPI-4. */
struct error_handlers {
    MPI_Errhandler world, self;
};

struct error_handlers errors_silence(void);
void errors_restore(struct error_handlers handlers);

/* Before a thread's first call of MPI goes on. */
void errors_note_thread(const struct thread *thread);

/* If only one thread has ever called MPI, returns true and holds back any other's first call until
 * errors_admit_threads(). */
bool errors_exclude_threads(void);
void errors_admit_threads(void);

#endif
