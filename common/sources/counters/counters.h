/* Hardware and software counters, for each thread, named region and OpenMP region. */
#ifndef MPIPROF_SOURCES_COUNTERS_COUNTERS_H
#define MPIPROF_SOURCES_COUNTERS_COUNTERS_H

#include "common/core/thread.h"
#include "common/sources/samples/sampler.h"

extern bool counters_are_on CORE_SYMBOL(counters_are_on);

/* For the OpenMP tool, on each thread of a team. These keep errno. */
void counters_begin_body(struct place region, bool opened_here) CORE_SYMBOL(counters_begin_body);

/* At the closing barrier, and again after a task that ran there. */
void counters_end_work(void) CORE_SYMBOL(counters_end_work);

/* On the thread that opened the region. */
void counters_close_region(void) CORE_SYMBOL(counters_close_region);

/* On a thread that is attached, or exits. These keep errno. */
void counters_adopt_thread(void);
void counters_retire_thread(void);

/* On a thread that the program has started, and that may never be attached. Keeps errno. */
void counters_adopt_plain_thread(void);

/* Starts a thread that does that first. */
int counters_create_thread(thread_creator *create, pthread_t *thread,
                           const pthread_attr_t *attributes, void *(*routine)(void *),
                           void *argument);

/* Drops what the calling thread has counted since its last reading, as the profiler's own work. */
void counters_disown(void);

/* For the process's life cycle, inside surroundings_hold(). */
void counters_start(void);
void counters_begin_run(void);
void counters_stop(void);
void counters_detach_child(void);

#endif
