/* What the kernel has counted for this process and its threads. */
#ifndef MPIPROF_CORE_USAGE_H
#define MPIPROF_CORE_USAGE_H

#include "common/profile/records.h"

#include <sys/syscall.h>
#include <unistd.h>

/* glibc has gettid() only from 2.30. */
static inline pid_t this_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* Names a thread to the kernel, so that another thread can ask about it. */
struct kernel_thread {
    pid_t id;
    clockid_t cpu_clock;
};

struct usage {
    int64_t totals[USAGE_FIELD_COUNT]; /* since the thread began; UNKNOWN where unreadable */
    char cpus[256];                    /* that it may run on; "" if unreadable or too long */
};

struct kernel_thread usage_this_thread(void) CORE_SYMBOL(usage_this_thread);

void usage_read(struct kernel_thread thread, struct usage *usage) CORE_SYMBOL(usage_read);

/* The number after `key`, such as "VmHWM:", in the thread's status file. */
uint64_t usage_status_number(pid_t thread, const char *key, int base, uint64_t if_missing);

/* UNKNOWN if it cannot be read. */
int64_t usage_peak_rss_bytes(void) CORE_SYMBOL(usage_peak_rss_bytes);

/* Its resident memory now, or UNKNOWN. Async-signal-safe, and may change errno. */
int64_t usage_rss_bytes(void);

/* Whether another thread has a signal blocked, or is in a wait that hides its mask. */
bool usage_may_block_signal(pid_t thread, int signal_number);

/* Calls the function with the kernel's id of each of the process's threads. */
void usage_visit_threads(void (*visit)(pid_t thread));

#endif
