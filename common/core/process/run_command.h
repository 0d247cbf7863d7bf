/* The command of an `mpiprof run` is sampled from its start, in case it uses neither MPI nor
 * OpenMP. Launchers and job scripts must get no report from that. These functions change errno. */
#ifndef MPIPROF_CORE_PROCESS_RUN_COMMAND_H
#define MPIPROF_CORE_PROCESS_RUN_COMMAND_H

#include <stdbool.h>

/* Whether this process is that command, and may need a report. Call once, as the core is loaded.
 * Also clears away what this process left before an exec. */
bool run_command_is_this_process(void);

/* Call when the profiler has started for that reason. */
void run_command_begin(const char *state_path);

/* Says that this process has a report of its own, so that the command needs none. */
void run_command_cancel_report(void);

/* Call at exit. Returns whether to write a report. */
bool run_command_end(void);

#endif
