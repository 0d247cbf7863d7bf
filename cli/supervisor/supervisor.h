/* Stays behind the command that `mpiprof run` starts, to write the report of any job that dies.
 * It shares the command's process group and terminal, passes on the signals that only it was sent,
 * and ends as the command did. */
#ifndef MPIPROF_CLI_SUPERVISOR_SUPERVISOR_H
#define MPIPROF_CLI_SUPERVISOR_SUPERVISOR_H

#include <stdbool.h>

/* Returns only in the process that is to become the command: a child, or this one if there can be
 * none. `arguments` are all of mpiprof's own. */
void supervisor_start(char **arguments, bool is_launcher);

#endif
