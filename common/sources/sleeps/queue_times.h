/* The time that threads with no ledger, such as a BLAS library's, wait for a core. */
#ifndef MPIPROF_SOURCES_SLEEPS_QUEUE_TIMES_H
#define MPIPROF_SOURCES_SLEEPS_QUEUE_TIMES_H

#include <stdbool.h>

/* Follows the threads that are running already. Their exits go unseen, so the time since the last
 * update is lost then. */
void queue_times_open(void);

/* For a new thread, once it has its sampler. It is followed until it exits. */
void queue_times_add_self(void);

/* For a thread that has just got a ledger, which takes over. */
void queue_times_remove_self(void);

/* Brings the records up to date. It and the next two need the program's signals blocked. */
void queue_times_update(void);

/* Whether the time from now on is added. */
void queue_times_count(bool counts);

void queue_times_reset(void);

/* In the child of a fork. */
void queue_times_forget(void);

#endif
