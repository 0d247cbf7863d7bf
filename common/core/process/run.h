/* Changes of phase that come with work, and so need the lock. */
#ifndef MPIPROF_CORE_PROCESS_RUN_H
#define MPIPROF_CORE_PROCESS_RUN_H

#include "common/core/process/phase.h"

/* Calls `action` if the event changes the phase. No two actions overlap. Keeps errno. */
void run_on_event(enum phase_event event, void (*action)(const void *), const void *argument);

/* Notes, for `mpiprof run` and `mpiprof recover`, that this process is to have a report. */
void run_expect_report(bool knows_job);

#endif
