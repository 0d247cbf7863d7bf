/* clang's debug information gives `target data` the lines of other statements, and `target nowait`
 * none. This finds the directive from the code around the call. It is slow, and reads only what a
 * module has mapped. */
#ifndef MPIPROF_OMPPROF_CODE_DIRECTIVE_H
#define MPIPROF_OMPPROF_CODE_DIRECTIVE_H

#include <stdint.h>

/* The line that the program passed to the runtime, in a call that is still on the calling thread's
 * stack. 0 if it cannot be found. */
uint32_t directive_line(const void *return_address);

/* Takes a handle from dlopen(). Later, a worker may not ask the loader, whose lock is held while a
 * library's constructor runs. */
void directive_set_runtime(void *runtime);

/* Given the call that queues a target task, the one that allocated it, which has the right line.
 * The address as it is if there is none. */
const void *directive_of_target_task(const void *return_address);

#endif
