/* Threads of the profiler's own. No source measures them. */
#ifndef MPIPROF_CORE_OWN_THREAD_H
#define MPIPROF_CORE_OWN_THREAD_H

#include "common/base/compiler.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Zeroed, there is none. */
struct own_thread {
    pthread_t handle;
    atomic_bool is_joinable;
};

/* The thread inherits the caller's signal mask. Returns an error number. Each thread has a copy of
 * the program's thread-local arrays: if those are large, it is E2BIG unless `is_asked_for`. */
int own_thread_start(struct own_thread *thread, void *(*routine)(void *), void *argument,
                     bool is_asked_for);

/* Waits for one that has been told to end, unless it has. */
void own_thread_join(struct own_thread *thread);

/* The rest is for the thread itself. */

/* As its routine returns. */
void own_thread_end(struct own_thread *thread);

/* Gives it an empty descriptor table of its own. False if the kernel refuses. */
bool own_thread_leave_descriptors(void);

/* Asks the kernel to run it as soon as its timers expire, also on a core that is in use. */
void own_thread_wake_promptly(void);

#endif
