/* The monitor's part in keeping each thread's latest call stack: it takes those that samples do not
 * give, of a thread that sleeps in any state, or that stays long inside one MPI call. */
#ifndef MPIPROF_SOURCES_SLEEPS_WATCH_H
#define MPIPROF_SOURCES_SLEEPS_WATCH_H

#include "common/sources/sleeps/copied_stack.h"

/* For a new monitor. */
void watch_open(struct copied_stack *workspace);

/* In each round. It does nothing if the last was a moment ago. */
void watch_threads(void);

#endif
