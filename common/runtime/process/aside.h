/* Runs the profiler's heavy work, such as writing a report, clear of the program. */
#ifndef MPIPROF_RUNTIME_ASIDE_H
#define MPIPROF_RUNTIME_ASIDE_H

#include "common/base/compiler.h"

/* Calls `work` on this thread, inside surroundings_hold() and on a large stack of its own: the
 * thread's may be as small as an OpenMP worker's. */
void aside_run(void (*work)(void *argument), void *argument) CORE_SYMBOL(aside_run);

#endif
