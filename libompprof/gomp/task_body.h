/* Runs the body of a task, for the thunk that libgomp was given in its place: see thunks.h. */
#ifndef MPIPROF_OMPPROF_GOMP_TASK_BODY_H
#define MPIPROF_OMPPROF_GOMP_TASK_BODY_H

#include "libompprof/gomp/wrapper.h"

/* Among the flags of GOMP_task and GOMP_taskloop. */
enum { UNTIED = 1 << 0, HAS_DEPENDENCES = 1 << 3, IF_IS_TRUE = 1 << 10, DETACHED = 1 << 13 };

struct task_body {
    _Atomic word function; /* 0 while the thunk is free */
    _Atomic uint32_t taskloop_flags;
    atomic_bool of_taskloop;
};

enum { TASK_BODY_COUNT = 4096 };
extern struct task_body task_bodies[TASK_BODY_COUNT] __attribute__((visibility("hidden")));

void gomp_run_task(void *argument, unsigned thunk);

#endif
