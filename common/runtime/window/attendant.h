/* A sleeping thread that stops and starts the profile at set times, and when `mpiprof control`
 * asks. A signal would need a number that the program and its MPI leave free, and could do little
 * in its handler. These functions keep errno. */
#ifndef MPIPROF_RUNTIME_WINDOW_ATTENDANT_H
#define MPIPROF_RUNTIME_WINDOW_ATTENDANT_H

#include "common/profile/records.h"

/* As the process starts: applies the settings. A second thread slows a serial program's C library,
 * so there is an attendant only if they ask for one, or after attendant_start(). */
void attendant_open(struct process_record *process);

void attendant_start(void) CORE_SYMBOL(attendant_start);

/* Counts the set times from now, as MPI's init ends. */
void attendant_begin_run(void);

/* Has it look at its schedule, and at whether the run has ended. */
void attendant_wake(void);

#endif
