/* A timer on a thread's CPU time that raises the sample signal. The kernel looks at it only at a
 * tick. These functions are async-signal-safe, and change errno. */
#ifndef MPIPROF_SOURCES_SAMPLES_CPU_TIMER_H
#define MPIPROF_SOURCES_SAMPLES_CPU_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, there is none. */
struct cpu_timer {
    bool exists;
    int id;
};

/* For any thread of this process. False if the kernel refuses, or timers are scarce. */
bool cpu_timer_create(struct cpu_timer *timer, pid_t thread);
void cpu_timer_set(const struct cpu_timer *timer, uint64_t first_ns, uint64_t interval_ns);
void cpu_timer_delete(struct cpu_timer *timer);

/* Whether one of these timers raised it. */
bool cpu_timer_raised(const siginfo_t *signal);

/* In the child of a fork, which has none. */
void cpu_timers_forget(void);

/* 0 if the thread has gone. */
uint64_t cpu_time_ns(pid_t thread);

/* The calling thread's ticks outside the kernel, as a time. */
uint64_t cpu_user_ticks_ns(void);

#endif
