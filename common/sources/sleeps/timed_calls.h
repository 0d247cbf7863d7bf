/* A second thread would slow a serial program's C library, and make unshare() and setns() fail. So
 * until the program has one, the wrappers of the calls that only sleep time them instead. */
#ifndef MPIPROF_SOURCES_SLEEPS_TIMED_CALLS_H
#define MPIPROF_SOURCES_SLEEPS_TIMED_CALLS_H

#include "common/sources/last_stacks/note.h"
#include "common/sources/sleeps/rows.h"

/* While this is false, a wrapper only passes its call on. */
extern _Atomic bool sleeps_are_timed CORE_SYMBOL(sleeps_are_timed);

/* From a wrapper, after a call that began at that time. Keeps errno, and is async-signal-safe. */
void sleep_call_end(uint64_t start_ticks, enum sleep_reason reason) CORE_SYMBOL(sleep_call_end);

/* In the child of a fork. */
void sleep_calls_forget(void);

/* The body of such a wrapper. */
#define RETURN_TIMED_SLEEP(call, may_sleep, reason)                                                \
    do {                                                                                           \
        if (!sleeps_are_timed || !(may_sleep))                                                     \
            return call;                                                                           \
        last_stack_note_sleep(reason);                                                             \
        uint64_t start_ticks = clock_ticks();                                                      \
        __auto_type sleep_result = call;                                                           \
        sleep_call_end(start_ticks, reason);                                                       \
        return sleep_result;                                                                       \
    } while (0)

#endif
