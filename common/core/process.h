/* The profiler's life cycle in one process. Every function keeps errno.
 *
 * With MPI:     await_mpi as it is loaded, expect_mpi, begin_run, end_run, take_profile, a merge,
 *               write_report, finish, leave_finalize.
 * Without MPI:  start, report_at_exit; the rest happens at exit.
 * With neither, the command of an `mpiprof run` starts as it is loaded: see run_command.h.
 * process/phase.h has the state machine, by which a call that comes out of turn does nothing. */
#ifndef MPIPROF_CORE_PROCESS_H
#define MPIPROF_CORE_PROCESS_H

#include "common/core/control/control.h"
#include "common/core/process/phase.h"
#include "common/profile/profile.h"

/* Starts the profiler if nothing has, and with it the measured time. Needs no MPI. Returns
 * process_is_recording(). */
bool process_start(void) CORE_SYMBOL(process_start);

/* Asks for a report at exit, unless MPI takes charge of it. */
void process_report_at_exit(void) CORE_SYMBOL(process_report_at_exit);

/* That, and then control_apply(), for the program's own calls. */
void process_control(enum control_command command) CORE_SYMBOL(process_control);

enum mpi_prospect { MPI_IS_LINKED, MPI_MAY_BE_LOADED };

/* Call as a program is loaded that is likely to start MPI. Starts the profiler, unless the program
 * may only load an MPI and is not a rank that a launcher started. */
void process_await_mpi(enum mpi_prospect prospect) CORE_SYMBOL(process_await_mpi);

/* The same for a program that has parallel regions, and is taken for no rank. */
void process_await_openmp(void) CORE_SYMBOL(process_await_openmp);

/* Says that the start of MPI is not going to be seen after all. */
void process_await_no_mpi(void) CORE_SYMBOL(process_await_no_mpi);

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

/* Of the report that this process has written. */
const char *process_report_stem(void) CORE_SYMBOL(process_report_stem);

/* Call on every rank once a report with a trace is written, to put the rank's part beside it. */
void process_save_beside(const char *stem) CORE_SYMBOL(process_save_beside);

/* Removes the state file if the counts in it were reported. */
void process_finish(bool reported) CORE_SYMBOL(process_finish);

/* In its place, if a rank that ends later is to write the report. */
void process_finish_early(bool keeps_state_file) CORE_SYMBOL(process_finish_early);

/* Call as a finalize of MPI returns. */
void process_leave_finalize(void) CORE_SYMBOL(process_leave_finalize);

#endif
