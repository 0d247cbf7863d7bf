/* The time between the program's start and the profiler's. Without MPI it is part of the run, as
 * the serial code before a first parallel region is. */
#ifndef MPIPROF_CORE_PROCESS_LEAD_IN_H
#define MPIPROF_CORE_PROCESS_LEAD_IN_H

#include "common/profile/records.h"

/* Call as the core is loaded. */
void lead_in_note_load(void);

/* Call as the profiler starts. Moves the run's start back, and counts that time as the main
 * thread's work. */
void lead_in_count(struct process_record *process);

/* Call at the end of a run without MPI. Says if the samples miss enough of it to matter. */
void lead_in_note_gap(const struct process_record *process);

#endif
