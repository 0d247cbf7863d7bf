/* Exact counts and times of the calls in code that was built with -finstrument-functions. */
#ifndef MPIPROF_SOURCES_CALLS_CALLS_H
#define MPIPROF_SOURCES_CALLS_CALLS_H

#include "common/sources/calls/shadow_stack.h"

/* Whether these hooks are to call the two below: if the setting is on, and no other front library's
 * hooks, which pass each call on to these, came first. */
bool calls_claim(const void *hooks) CORE_SYMBOL(calls_claim);

/* The first call starts the profiler. Both keep errno. */
void calls_enter(const struct hook_call *call) CORE_SYMBOL(calls_enter);
void calls_exit(const struct hook_call *call) CORE_SYMBOL(calls_exit);

#endif
