/* What the kernel's scheduler knows of a thread of this process. None of this wakes the thread.
 * Every function is async-signal-safe and no cancellation point, and may change errno. */
#ifndef MPIPROF_CORE_SCHEDULER_H
#define MPIPROF_CORE_SCHEDULER_H

#include "common/profile/numbers.h"

#include <stdbool.h>
#include <sys/types.h>

/* Its time on a CPU, or UNKNOWN. A hypervisor's pauses are left out. */
int64_t scheduler_cpu_ns(clockid_t cpu_clock);

/* The sum of its finished waits for a core, or UNKNOWN. */
int64_t scheduler_queued_ns(pid_t thread);

/* The same, from the thread's open schedstat file. */
int64_t scheduler_read_queued_ns(int descriptor);

/* A thread with so little CPU time has had few chances to wait for a core, and asking would double
 * its cost. */
static inline bool scheduler_is_brief(int64_t cpu_ns)
{
    enum { BRIEF_THREAD_NS = 200000 };
    return cpu_ns != UNKNOWN && cpu_ns < BRIEF_THREAD_NS;
}

struct sleeps {
    int64_t count; /* that it has begun, or UNKNOWN */
    bool is_asleep;
};

struct sleeps scheduler_sleeps(pid_t thread);

/* Of the calling thread, and many times faster. */
struct sleeps scheduler_own_sleeps(void);

/* Sleeps for less than a second, unseen by our wrappers. */
void scheduler_pause(long ns);

/* Until the flag is false, but for about a second at most. */
void scheduler_pause_while(const _Atomic bool *flag);

#endif
