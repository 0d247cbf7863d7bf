/* The kernel's generic performance events, under the names that perf gives them. */
#ifndef MPIPROF_CORE_KERNEL_EVENTS_H
#define MPIPROF_CORE_KERNEL_EVENTS_H

#include "common/base/compiler.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

struct kernel_event {
    const char *name;
    const char *alias; /* may be NULL */
    uint64_t config;
    uint64_t sample_period; /* that gives a busy thread at most some thousand samples a second */
    uint32_t type;
    bool in_kernel; /* it never happens in user code, and so needs privilege */
};

/* The last has no name. */
extern const struct kernel_event kernel_events[];

/* In any letter case. NULL if there is none of that name. */
const struct kernel_event *kernel_event_named(const char *name) CORE_SYMBOL(kernel_event_named);

/* Opens the event for one thread's user code, which needs no privilege. `attributes` holds what
 * else is wanted. Returns a descriptor that closes at exec, or -1 with errno set. */
int kernel_event_open(const struct kernel_event *event, struct perf_event_attr attributes,
                      pid_t thread) CORE_SYMBOL(kernel_event_open);

/* Why an event could not be opened, as a phrase. */
const char *kernel_event_problem(int error_number) CORE_SYMBOL(kernel_event_problem);

#endif
