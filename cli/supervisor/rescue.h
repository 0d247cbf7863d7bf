/* Watches the state files of the jobs that the supervised command starts, and writes the report of
 * any that dies. */
#ifndef MPIPROF_CLI_SUPERVISOR_RESCUE_H
#define MPIPROF_CLI_SUPERVISOR_RESCUE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Sets the variable by which those jobs will be known. Call in the supervisor, before it forks. */
void rescue_prepare(bool is_launcher);

/* Call in the supervisor, after it has forked. */
void rescue_set_command(pid_t command);

/* When it is time, notes which processes are still alive, or writes the early report. Returns
 * the nanoseconds until it should be called again. */
uint64_t rescue_poll(void);

/* Each waits for ranks that are about to be killed, and reports the jobs that died. If that leaves
 * the command with no report, it says why. */
void rescue_after_exit(int status);
void rescue_after_signal(void);

#endif
