/* How the rest of the profiler reaches the MPI back end, which is a plug-in. */
#ifndef MPIPROF_SOURCES_MPI_SOURCE_H
#define MPIPROF_SOURCES_MPI_SOURCE_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* Questions about the calling thread, set by the plug-in. They run in signal handlers too. */
struct mpi_queries {
    const void *(*_Atomic wrapper_frame)(void); /* of the wrapper that it is in, or NULL */
    bool (*_Atomic is_programs_work)(void);     /* that call counts as the program's own work */
};
extern struct mpi_queries mpi_queries CORE_SYMBOL(mpi_queries);

static inline const void *mpi_wrapper_frame(void)
{
    return mpi_queries.wrapper_frame ? mpi_queries.wrapper_frame() : NULL;
}

/* Lets a back end act just before the MPI's calls of PMIx_Put and PMIx_Fence, which the front
 * library intercepts. */
struct pmix_call {
    const void *function; /* the definition that is about to be called */
    const char *prefix;   /* of all the symbols of that copy of PMIx */
    const char *key;      /* that is put; NULL for a fence */
    uint8_t scope;
};

/* NULL while nothing observes. */
extern void (*_Atomic pmix_observer)(const struct pmix_call *call) CORE_SYMBOL(pmix_observer);

/* Called with the jmp_buf just before each longjmp, which may leave a call without returning from
 * it; perhaps in a signal handler. May be NULL. */
extern void (*_Atomic jump_listener)(const void *buffer) CORE_SYMBOL(jump_listener);

#endif
