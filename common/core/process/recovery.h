/* What a process does so that its job can be reported without it: it records which job that is
 * and where the report was to go, and tells the user. */
#ifndef MPIPROF_CORE_RECOVERY_H
#define MPIPROF_CORE_RECOVERY_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* Adds the launch record, which must follow the process's at once. False when out of memory. */
bool recovery_open(void);

/* Records the destination anew. */
void recovery_save_destination(void);

/* Says that the process has used MPI or OpenMP, or that its destination has changed. Call
 * inside control_lock(). `knows_job` is for a rank whose job has its final size. */
void recovery_expect_report(bool knows_job);

/* Prints, at most once, that the process `did` something that leaves no report, and how to get
 * one. Silent under an `mpiprof run` that will write the report itself. Lets the job's snapshots
 * be written first, which may take a second or two. Keeps errno. */
void recovery_advise(const char *did) CORE_SYMBOL(recovery_advise);

/* Call before an exec or _exit(), after which nothing would remove the state file of a process that
 * only awaited MPI. Async-signal-safe, and safe after vfork(). */
void recovery_skip_exit_handlers(void) CORE_SYMBOL(recovery_skip_exit_handlers);

/* Withdraws the notice. If the report failed, says where its counts are kept, unless an
 * `mpiprof run` will try again. */
void recovery_close(bool reported);

#endif
