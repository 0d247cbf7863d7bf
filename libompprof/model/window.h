/* Follows selective profiling. Events are recorded even while it is stopped, since constructs may
 * span a start. They add no time then, and what they add to counts is taken back. */
#ifndef MPIPROF_OMPPROF_MODEL_WINDOW_H
#define MPIPROF_OMPPROF_MODEL_WINDOW_H

/* Hooks of struct source. */
void recorders_stop(void);
void recorders_start(void);
void recorders_reset(void);
void recorders_before_dump(void);

#endif
