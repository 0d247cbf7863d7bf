/* Puts the installed libmpiprof.so in LD_PRELOAD, and libmpiprof-heap.so if the settings ask. */
#ifndef MPIPROF_CLI_PRELOAD_H
#define MPIPROF_CLI_PRELOAD_H

/* Keeps what the variable holds. On failure says why, and the command runs unprofiled. Call when
 * the settings are all in the environment. */
void preload_profiler(char **command);

#endif
