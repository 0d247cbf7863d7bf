/* What raises the sample signal in a thread, and how much time each signal stands for. No trigger
 * can interrupt a system call, outlive an exec, reach the child of a fork or hold a descriptor.
 *
 * A CPU timer is cheap, but fires only on the kernel's ticks, and so always meets a loop that
 * follows the clock at the same point. A thread that proves busy therefore moves to a perf event,
 * whose period changes now and then. That event is silent when a period ends in the kernel. The
 * thread's CPU clock shows such time, and the timer then finds a tick in the kernel to put it on.
 * The event is dear in a virtual machine, so while the ticks agree with it, the thread goes back to
 * the timer for a time.
 *
 * The caller guards the triggers. These functions are async-signal-safe, and change errno. */
#ifndef MPIPROF_SOURCES_SAMPLES_TRIGGERS_H
#define MPIPROF_SOURCES_SAMPLES_TRIGGERS_H

#include "common/sources/samples/cpu_timer.h"
#include "common/sources/samples/perf_trigger.h"
#include "common/sources/samples/rows.h"
#include "common/sources/samples/tick_check.h"

/* Zeroed, they are disarmed. */
struct triggers {
    pid_t thread;
    pid_t paused_thread; /* for which the rest is kept, while `thread` is 0 */
    bool resumes_check;  /* a pause came in the middle of a round */
    struct cpu_timer timer;
    struct perf_trigger clock, event;
    bool follows_clock; /* and not the timer */
    uint64_t random;

    /* All in the thread's CPU time. */
    uint64_t period_ns;
    uint64_t counted_until_ns; /* by samples, or in kernel_ns */
    uint64_t armed_at_ns;
    uint64_t reviewed_at_ns;
    uint64_t switches_at_review;
    uint64_t checked_at_ns; /* when the ticks last passed a check */
    uint64_t trusts_ticks_until_ns;

    uint64_t kernel_ns;       /* that has yet to be given a place */
    unsigned ticks_to_search; /* for one in the kernel */
    uint64_t user_ticks_ns;   /* at its last signal */
    struct tick_check check;
};

struct weighing {
    struct sample_weight weight; /* of the interrupted code; often nothing */
    uint64_t unplaced_ns;        /* that was spent somewhere else */
    uint64_t cpu_ns;             /* the thread's CPU time; 0 for an event's signal */
};

/* For any thread of this process. False if the kernel refused one that is needed. */
bool triggers_arm(struct triggers *triggers, pid_t thread);
void triggers_disarm(struct triggers *triggers);

/* Disarms them, but if they are next armed for the same thread, they go on at the rate and with the
 * trust that they had reached. A program that stops its profile often would otherwise stay in the
 * first second of sampling, which is the dearest. */
void triggers_pause(struct triggers *triggers);

/* Whether some trigger raised it, which may since have been disarmed. */
bool triggers_raised(const siginfo_t *signal);

/* On the thread itself, for each such signal. */
struct weighing triggers_weigh(struct triggers *triggers, const siginfo_t *signal,
                               const struct interrupted_code *code);

#endif
