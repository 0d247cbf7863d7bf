/* A loop that yields or naps between its polls still only polls. The kernel's work for that varies
 * widely between machines, so the wrappers of those calls time them. */
#ifndef MPIPROF_SOURCES_MPI_BETWEEN_POLLS_H
#define MPIPROF_SOURCES_MPI_BETWEEN_POLLS_H

#include "common/core/thread.h"
#include "common/sources/mpi/source.h"

/* The calling thread's record if it is in its own code after a failed poll, and otherwise NULL. */
static inline struct wait_record *wait_between_polls(void)
{
    struct thread_record *thread = this_thread ? this_thread->record : NULL;
    return thread && thread->wait.polling_since_ticks && thread->ledger.state == THREAD_USEFUL &&
                   !mpi_wrapper_frame()
               ? &thread->wait
               : NULL;
}

#define RETURN_TIMED_BETWEEN_POLLS(wait, call)                                                     \
    do {                                                                                           \
        uint64_t start_ticks = clock_ticks();                                                      \
        __auto_type idle_result = call;                                                            \
        (wait)->idle_ticks += excess_u64(clock_ticks(), start_ticks);                              \
        return idle_result;                                                                        \
    } while (0)

#endif
