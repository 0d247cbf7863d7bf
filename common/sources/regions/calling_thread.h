/* Makes a thread ready to begin or end a visit. The first to do so asks for a report. */
#ifndef MPIPROF_SOURCES_REGIONS_CALLING_THREAD_H
#define MPIPROF_SOURCES_REGIONS_CALLING_THREAD_H

#include "common/sources/regions/region.h"

COLD struct thread *calling_thread_prepare(void);

/* The calling thread, with its visits up to date. NULL if it is not profiled. */
static inline struct thread *calling_thread(void)
{
    struct thread *thread = this_thread;
    if (LIKELY(thread && named_thread_of(thread) && !named_thread_of(thread)->has_foreign_ends))
        return thread;
    return calling_thread_prepare();
}

#endif
