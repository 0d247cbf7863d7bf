/* A sleeping thread that stops and starts the profile at set times, and when `mpiprof control`
 * asks. A signal would need a number that the program and its MPI leave free, and could do little
 * in its handler. */
#ifndef MPIPROF_CORE_CONTROL_CONTROL_THREAD_H
#define MPIPROF_CORE_CONTROL_CONTROL_THREAD_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* As the process starts: applies the settings. A second thread slows a serial program's C library,
 * so there is a control thread only if they ask for one, or after control_thread_start(). */
void control_thread_open(void);

/* Keeps errno. */
void control_thread_start(void) CORE_SYMBOL(control_thread_start);

/* Says that the program has a second thread, or is creating one. The sources may then start theirs,
 * as after control_thread_start(). Keeps errno. */
void control_thread_note_threads(void);

/* After a call has failed that needs a process with one thread. Ends the sources' threads if they
 * are all that stands in its way, and returns whether it did. Keeps errno. */
bool control_thread_leave_program_alone(void) CORE_SYMBOL(control_thread_leave_program_alone);

/* Counts the set times from now, as MPI's init ends. Needs control_lock(). */
void control_thread_begin_run(void);

/* Has it look at its schedule, and at whether the run has ended. */
void control_thread_wake(void);

#endif
