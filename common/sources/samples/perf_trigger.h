/* A perf event that raises the sample signal while its thread is outside the kernel. It holds no
 * descriptor, which the program might close. These are async-signal-safe, and change errno. */
#ifndef MPIPROF_SOURCES_SAMPLES_PERF_TRIGGER_H
#define MPIPROF_SOURCES_SAMPLES_PERF_TRIGGER_H

#include "common/core/kernel/kernel_events.h"

#include <signal.h>

/* Zeroed, there is none. */
struct perf_trigger {
    void *page;            /* whose mapping keeps the event alive */
    int closed_descriptor; /* which the kernel still names in the signal */
    uint64_t period;
};

/* Replaces the trigger, which stays as it was on failure. Its signals can be told from those of
 * `other`, the same thread's. */
bool perf_trigger_open(struct perf_trigger *trigger, const struct kernel_event *event,
                       uint64_t period, pid_t thread, const struct perf_trigger *other);
void perf_trigger_close(struct perf_trigger *trigger);

bool perf_trigger_raised(const struct perf_trigger *trigger, const siginfo_t *signal);

/* How many the process has. */
unsigned perf_triggers_count(void);

/* In the child of a fork, which has none. */
void perf_triggers_forget(void);

#endif
