/* A rank's time after the merge began, which the report cannot have when it is first written. An
 * `mpiprof run` that waits for the launcher adds it for the ranks of its host. Without one, the
 * rank that wrote the report adds its own. */
#ifndef MPIPROF_CORE_PROCESS_SHUTDOWN_H
#define MPIPROF_CORE_PROCESS_SHUTDOWN_H

/* In this order. Each does nothing unless it is the next, and keeps errno. */
void shutdown_begin_report(void);
void shutdown_end_report(void);
void shutdown_leave_finalize(void);
void shutdown_exit(void);

#endif
