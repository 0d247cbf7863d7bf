/* A line on standard error that says how far a long task has come. Only a terminal gets it. The
 * cursor stays at its start, so that a message takes its place. */
#ifndef MPIPROF_CLI_PROGRESS_H
#define MPIPROF_CLI_PROGRESS_H

#include <stddef.h>

/* "reading THING 3 of 8", at most ten times a second. */
void progress_show(const char *thing, size_t done, size_t count);

void progress_say(const char *activity);

void progress_clear(void);

#endif
