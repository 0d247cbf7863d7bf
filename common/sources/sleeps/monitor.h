/* A thread that wakes now and then to see where the others sleep, and to keep the state file's
 * times off the CPU up to date. It has a descriptor table of its own, so it takes no number from
 * the program and keeps none of its pipes open. */
#ifndef MPIPROF_SOURCES_SLEEPS_MONITOR_H
#define MPIPROF_SOURCES_SLEEPS_MONITOR_H

#include <stdbool.h>

/* With every signal blocked. The sources table tells of a failure. */
bool monitor_start(void);

/* Has it forget its cost, and look as often as at the start of a run. */
void monitor_begin_run(void);

/* After profiling_is_stopped has become false. */
void monitor_resume(void);

/* Asks it to end, for good. */
void monitor_end(void);

/* After that: waits until it writes no more records. */
void monitor_await_round(void);

/* Asks it to end, and waits until it has. */
void monitor_join(void);

/* In the child of a fork. */
void monitor_forget(void);

#endif
