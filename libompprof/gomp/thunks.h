/* libgomp copies a task's argument and writes into it, so nothing can be added there. Instead, each
 * body of the program's gets a numbered thunk, which libgomp is given to call in its place. */
#ifndef MPIPROF_OMPPROF_GOMP_THUNKS_H
#define MPIPROF_OMPPROF_GOMP_THUNKS_H

#define THUNK_COUNT 4096
#define THUNK_BYTES 16

#ifndef __ASSEMBLER__
/* Thunk n starts n * THUNK_BYTES into this, and calls gomp_run_task(argument, n). */
extern const char gomp_thunks[] __attribute__((visibility("hidden")));
#endif

#endif
