/* The rows of threads that have no ledger, whose records know them by an OTHER_THREAD number. */
#ifndef MPIPROF_SOURCES_SAMPLES_OTHER_THREADS_H
#define MPIPROF_SOURCES_SAMPLES_OTHER_THREADS_H

#include "common/profile/state/state_reader.h"

/* Gives such a thread its rows, unless it has them. */
void other_thread_add(struct state_reader *reader, uint32_t recorded, uint64_t useful_ns);

/* As rows number it. Unknown if it has none. */
static inline int64_t other_thread_number(const struct state_reader *reader, uint32_t recorded)
{
    return (int64_t)(uintptr_t)table_find(&reader->other_threads, recorded) - 1;
}

#endif
