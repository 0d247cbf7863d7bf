/* The time between the program's start and the profiler's. Without MPI it is part of the run, as
 * the serial code before a first parallel region is. */
#ifndef MPIPROF_CORE_PROCESS_LATE_START_H
#define MPIPROF_CORE_PROCESS_LATE_START_H

#include <stdbool.h>
#include <stdint.h>

/* Call as the core is loaded. */
void late_start_note_load(void);

/* Since the fork that made the process, to a hundredth of a second. 0 if unknown. */
uint64_t late_start_process_age_ns(void);

/* 0 in the child of a fork. */
uint64_t late_start_since_load_ns(void);

/* A clock that runs while the calling thread is off the CPU. */
uint64_t late_start_off_cpu_ns(void);

/* Call once the profiler has started, with that clock from before. Moves the run's start back, and
 * counts that time as the main thread's work. */
void late_start_count(uint64_t off_cpu_before_ns);

struct late_start {
    uint64_t cpu_ns; /* that no source saw */
    bool is_unknown; /* its length, so the run leaves it out */
};

/* For the end of the run. All zeros with MPI, and after a reset. */
struct late_start late_start_of_run(void);

#endif
