/* A rank's time before the run: in its launcher, before MPI's init, and in that. */
#ifndef MPIPROF_CORE_PROCESS_STARTUP_H
#define MPIPROF_CORE_PROCESS_STARTUP_H

/* Call as the profiler starts, after its first mark. */
void startup_open(void);

/* Call on the thread that starts MPI, just before and after. */
void startup_enter_init(void);
void startup_leave_init(void);

#endif
