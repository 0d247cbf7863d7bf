/* Divides a thread's time among exclusive states. Only the owner thread switches its ledger. */
#ifndef MPIPROF_CORE_LEDGER_H
#define MPIPROF_CORE_LEDGER_H

#include "common/core/off_cpu.h"

/* Other threads read a ledger while it changes. This is a plain store on every target. */
ALWAYS_INLINE void ledger_store(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
}

/* The time for a switch into a call that stands for untimed ones. Any check that is due comes
 * first, as its cost would be counted for all of them. */
ALWAYS_INLINE uint64_t ledger_clock_for_sample(struct ledger *ledger)
{
    uint64_t now_ticks = clock_ticks();
    if (LIKELY(now_ticks < __atomic_load_n(&ledger->check_ticks, __ATOMIC_RELAXED)))
        return now_ticks;
    off_cpu_check(ledger, now_ticks);
    return clock_ticks();
}

/* ledger_switch(), for a caller that knows the current state. */
ALWAYS_INLINE void ledger_switch_from(struct ledger *ledger, enum thread_state current,
                                      enum thread_state next, uint64_t now_ticks)
{
    if (UNLIKELY(now_ticks >= __atomic_load_n(&ledger->check_ticks, __ATOMIC_RELAXED)))
        off_cpu_check(ledger, now_ticks);
    ledger_store(&ledger->ticks[current],
                 ledger->ticks[current] + (now_ticks - ledger->since_ticks));
    ledger_store(&ledger->since_ticks, now_ticks);
    ledger_store(&ledger->state, next);
}

/* Charges the time since the last switch to the current state. Returns that state, for the caller
 * to restore. `now_ticks` must not be before the last switch. Async-signal-safe. */
ALWAYS_INLINE enum thread_state ledger_switch(struct ledger *ledger, enum thread_state next,
                                              uint64_t now_ticks)
{
    enum thread_state previous = ledger->state;
    ledger_switch_from(ledger, previous, next, now_ticks);
    return previous;
}

/* Charges the time so far, and stays in the same state. Returns the time. */
ALWAYS_INLINE uint64_t ledger_bring_to_now(struct ledger *ledger)
{
    ledger_switch(ledger, ledger->state, max_u64(clock_ticks(), ledger->since_ticks));
    return ledger->since_ticks;
}

/* Reassigns time that was already charged, and returns how much there was to take. Work from before
 * the run stays, or the run's states would be longer than the run. */
ALWAYS_INLINE uint64_t ledger_move(struct ledger *ledger, enum thread_state from,
                                   enum thread_state to, uint64_t ticks)
{
    uint64_t kept_ticks = __atomic_load_n(&ledger->useful_before_run_ticks, __ATOMIC_RELAXED);
    ticks = min_u64(ticks, excess_u64(ledger->ticks[from], from == THREAD_USEFUL ? kept_ticks : 0));
    ledger_store(&ledger->ticks[from], ledger->ticks[from] - ticks);
    ledger_store(&ledger->ticks[to], ledger->ticks[to] + ticks);
    return ticks;
}

/* The totals up to `now_ticks`, the open interval included. Any thread may call it. `origin_ticks`
 * is when the ledger began. */
void ledger_totals(const struct ledger *ledger, uint64_t origin_ticks, uint64_t now_ticks,
                   uint64_t totals[THREAD_STATE_COUNT]) CORE_SYMBOL(ledger_totals);

#endif
