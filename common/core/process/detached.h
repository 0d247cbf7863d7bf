/* Starts a program that the calling one cannot notice: it is no child to wait for, brings no
 * SIGCHLD, runs no fork handler, copies no memory, and is in a session of its own. */
#ifndef MPIPROF_CORE_PROCESS_DETACHED_H
#define MPIPROF_CORE_PROCESS_DETACHED_H

#include <stdbool.h>

/* `input` becomes its standard input. It inherits the signal mask, in which all must be blocked,
 * and should close any other descriptors. On failure, errno is the cause. */
bool detached_start(char *const words[], char *const variables[], int input);

#endif
