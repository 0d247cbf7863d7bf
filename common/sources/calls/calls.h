/* Exact counts and times of the calls in code that was built with -finstrument-functions. */
#ifndef MPIPROF_SOURCES_CALLS_CALLS_H
#define MPIPROF_SOURCES_CALLS_CALLS_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* One call of a hook. */
struct hook_call {
    uintptr_t function;
    uintptr_t call_site; /* the return address of the function, or of the one it is inlined in */
    uintptr_t hook_site; /* the hook's own return address */
    uintptr_t stack;     /* the stack pointer that the hook returns with */
};

/* Whether these hooks are to call the two below: if the setting is on, and no other front library's
 * hooks, which pass each call on to these, came first. */
bool calls_claim(const void *hooks) CORE_SYMBOL(calls_claim);

/* The first call starts the profiler. Both keep errno. */
void calls_enter(const struct hook_call *call) CORE_SYMBOL(calls_enter);
void calls_exit(const struct hook_call *call) CORE_SYMBOL(calls_exit);

/* For the process's start: says why there are no counts, until the first one is made. */
void calls_expect(void);

#endif
