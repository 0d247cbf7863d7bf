/* Finds the time that a thread spends off its CPU, and the states that this falls in.
 *
 * A check compares the thread's CPU clock with the real one. The ledger makes one at its first
 * switch after a deadline, so a long interval always ends in a check, and what is found belongs to
 * that interval. The deadline is short while the thread keeps leaving the CPU, and long once it
 * has long stayed there.
 *
 * Every function is async-signal-safe and keeps errno. A monitor of other threads calls
 * threads_check_off_cpu() in thread.h. */
#ifndef MPIPROF_CORE_OFF_CPU_H
#define MPIPROF_CORE_OFF_CPU_H

#include "common/core/kernel/usage.h"

/* Once, after clock_start(). */
void off_cpu_open(void);

/* Measures from now on, for the calling thread or another. Its earlier time is left out. */
void off_cpu_start(struct ledger *ledger, struct kernel_thread thread);

/* Brings the ledger fully up to date, and measures no further. Any thread may call it. */
void off_cpu_stop(struct ledger *ledger);

/* For the thread that switches the ledger. `now_ticks` ends the open interval, and may be in the
 * past. */
COLD void off_cpu_check(struct ledger *ledger, uint64_t now_ticks) CORE_SYMBOL(off_cpu_check);

/* For another thread. Does nothing if the owner has made a check lately. */
void off_cpu_check_other(struct ledger *ledger);

/* Divides up useful time that was added for all of a thread's life before its ledger began. */
void off_cpu_add_earlier(struct ledger *ledger, uint64_t ticks);

static inline struct off_cpu_mark off_cpu_mark_of(const struct ledger *ledger)
{
    struct off_cpu_mark mark;
    for (int part = 0; part < OFF_CPU_STATE_COUNT; part++)
        mark.ticks[part] = __atomic_load_n(&ledger->ticks[THREAD_BLOCKED + part], __ATOMIC_RELAXED);
    return mark;
}

/* The ledger as of its last switch or check. What follows is one interval. */
struct off_cpu_reading {
    uint64_t ticks;
    struct off_cpu_mark parts;
};

static inline struct off_cpu_reading off_cpu_read(const struct ledger *ledger)
{
    return (struct off_cpu_reading){
        max_u64(__atomic_load_n(&ledger->since_ticks, __ATOMIC_RELAXED),
                __atomic_load_n(&ledger->off_cpu.checked_ticks, __ATOMIC_RELAXED)),
        off_cpu_mark_of(ledger)};
}

/* Called after each check that is past the ledger's listen_ticks, on any thread, with the reading
 * from before it. May be NULL. */
typedef void off_cpu_listener_function(struct ledger *ledger, const struct off_cpu_reading *earlier,
                                       uint64_t now_ticks);
extern off_cpu_listener_function *_Atomic off_cpu_listener __attribute__((visibility("hidden")));

/* How much the parts have grown in all. */
static inline uint64_t off_cpu_since(const struct ledger *ledger, struct off_cpu_mark mark)
{
    uint64_t ticks = 0, marked_ticks = 0;
    for (int part = 0; part < OFF_CPU_STATE_COUNT; part++) {
        ticks += __atomic_load_n(&ledger->ticks[THREAD_BLOCKED + part], __ATOMIC_RELAXED);
        marked_ticks += mark.ticks[part];
    }
    return excess_u64(ticks, marked_ticks);
}

/* Goes with a ledger_move() out of useful work, of which `ticks` were off the CPU. They are taken
 * from the parts that have grown since the mark. Owner only. */
void off_cpu_move(struct ledger *ledger, struct off_cpu_mark since, enum thread_state to,
                  uint64_t ticks) CORE_SYMBOL(off_cpu_move);

#endif
