/* Works round a crash in libomp before version 22. To tell a tool that a critical section has been
 * left, it reads the data of the thread that started the runtime, even if that has exited. */
#ifndef MPIPROF_OMPPROF_OMPT_INITIAL_THREAD_H
#define MPIPROF_OMPPROF_OMPT_INITIAL_THREAD_H

#include <omp-tools.h>
#include <stdatomic.h>

/* Once this is set, the runtime reports no release of any mutex. */
extern atomic_bool releases_are_unseen __attribute__((visibility("hidden")));

/* Call from ompt_start_tool(), so that our handler of a thread's exit runs before the runtime's. */
void initial_thread_prepare(void);

/* Call on the thread that starts the runtime, whose dlopen() handle is `runtime`. */
void initial_thread_watch(void *runtime, ompt_set_callback_t set_callback);

#endif
