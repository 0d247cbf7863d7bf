/* Puts the installed libmpiprof.so in LD_PRELOAD, and libmpiprof-heap.so if the settings ask. */
#ifndef MPIPROF_CLI_PRELOAD_H
#define MPIPROF_CLI_PRELOAD_H

/* Keeps what the variable holds. On failure says why, and the command runs unprofiled. */
void preload_profiler(void);

#endif
