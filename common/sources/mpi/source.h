/* How the rest of the profiler reaches the MPI back end, which is a plug-in. */
#ifndef MPIPROF_SOURCES_MPI_SOURCE_H
#define MPIPROF_SOURCES_MPI_SOURCE_H

#include "common/base/clock.h"

#include <stdbool.h>
#include <stddef.h>

/* Questions about the calling thread, set by the plug-in. They run in signal handlers too. */
struct mpi_queries {
    const void *(*_Atomic wrapper_frame)(void); /* of the wrapper that it is in, or NULL */
    bool (*_Atomic is_programs_work)(void);     /* that call counts as the program's own work */
};
extern struct mpi_queries mpi_queries CORE_SYMBOL(mpi_queries);

/* The collective call of MPI-IO that the thread is in. */
struct mpi_file_call {
    const void *site; /* NULL if there is none */
    uint64_t lead_ticks;
    uint64_t system_ticks;       /* in the calls that the MPI has made of the file system */
    int first_world_rank, ranks; /* of a file that is being closed */
};
extern FAST_THREAD_LOCAL struct mpi_file_call mpi_file_call CORE_SYMBOL(mpi_file_call);

/* For the wrappers of file I/O, around a call that is not the program's. */
ALWAYS_INLINE uint64_t mpi_file_system_enter(void)
{
    return UNLIKELY(mpi_file_call.site) ? clock_ticks() : 0;
}

ALWAYS_INLINE void mpi_file_system_leave(uint64_t start_ticks)
{
    if (UNLIKELY(start_ticks))
        mpi_file_call.system_ticks += excess_u64(clock_ticks(), start_ticks);
}

static inline const void *mpi_wrapper_frame(void)
{
    return mpi_queries.wrapper_frame ? mpi_queries.wrapper_frame() : NULL;
}

/* Where the calling thread keeps that frame's address, for another thread to read. */
uintptr_t mpi_wrapper_frame_slot(void);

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
