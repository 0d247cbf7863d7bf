/* Which ways of raising the sample signal this kernel offers without harm to the program. */
#ifndef MPIPROF_SOURCES_SAMPLES_KERNEL_SUPPORT_H
#define MPIPROF_SOURCES_SAMPLES_KERNEL_SUPPORT_H

#include "common/core/kernel/kernel_events.h"

/* Whether a CPU timer waits for its thread to leave the kernel. If not, it can make a system call
 * fail with EINTR. */
bool kernel_timers_spare_system_calls(void);

/* NULL if the event can be sampled, or else why not. */
const char *kernel_sampling_problem(const struct kernel_event *event, uint64_t period);

/* Whether the calling thread has come under a seccomp filter since that was asked. The filter might
 * kill it for opening an event. Async-signal-safe. */
bool kernel_filter_is_new(void);

#endif
