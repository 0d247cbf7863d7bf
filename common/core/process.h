/* The profiler's life cycle in one process. Every function keeps errno.
 *
 * With MPI:     expect_mpi, begin_run, end_run, take_profile, a merge, write_report, finish.
 * Without MPI:  start, report_at_exit; the rest happens at exit.
 * With neither, the command of an `mpiprof run` starts as it is loaded: see provisional.h.
 * process/phase.h has the state machine, by which a call that comes out of turn does nothing. */
#ifndef MPIPROF_CORE_PROCESS_H
#define MPIPROF_CORE_PROCESS_H

#include "common/base/clock.h"
#include "common/profile/profile.h"

/* Starts the profiler if nothing has, and with it the measured time. Needs no MPI. Returns whether
 * the process is recording: not after a failure, in the child of a fork, or after the run. */
bool process_start(void) CORE_SYMBOL(process_start);

/* The same answer, but it starts nothing. */
bool process_is_recording(void) CORE_SYMBOL(process_is_recording);

/* Taken as it started, which it must have. */
struct clock_mark process_first_mark(void);

/* Asks for a report at exit, unless MPI takes charge of it. */
void process_report_at_exit(void) CORE_SYMBOL(process_report_at_exit);

/* Call before MPI's init, so that a process that never leaves it is known for a rank. */
void process_expect_mpi(void) CORE_SYMBOL(process_expect_mpi);

struct mpi_start {
    int rank;
    int ranks;
    bool spawned; /* by another job, whose report this one's must not replace */
    const char *library;
    uint64_t init_ticks;
};

/* Restarts the measured time, at the end of MPI's init. The report is now MPI's to ask for. */
void process_begin_run(const struct mpi_start *start) CORE_SYMBOL(process_begin_run);

/* Ends the measured time. Threads that are already attached may still count calls. */
void process_end_run(void) CORE_SYMBOL(process_end_run);

/* Adds this process's rows, and normalizes. Adds none if the profiler did not start. */
void process_take_profile(struct profile *profile) CORE_SYMBOL(process_take_profile);

/* Writes the job's report from its merged profile. Returns whether that worked. */
bool process_write_report(struct profile *profile) CORE_SYMBOL(process_write_report);

/* Removes the state file if the counts in it were reported. */
void process_finish(bool reported) CORE_SYMBOL(process_finish);

/* Registers the one function that is called, on any thread, just before the ledgers are read at
 * either end of the measured time. It may settle events that a runtime has yet to deliver. */
void process_on_run_boundary(void (*settle)(uint64_t now_ticks))
    CORE_SYMBOL(process_on_run_boundary);

#endif
