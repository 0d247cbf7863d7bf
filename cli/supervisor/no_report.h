/* Says why a command has left no report, as far as that is known. */
#ifndef MPIPROF_CLI_SUPERVISOR_NO_REPORT_H
#define MPIPROF_CLI_SUPERVISOR_NO_REPORT_H

#include <stdbool.h>
#include <stdint.h>

/* Prints one message, or none if a report has been written since that time or the user has been
 * told already. Call while the state files of the command's processes are still there. */
void no_report_explain(uint64_t since_unix_ns, bool job_is_running);

#endif
