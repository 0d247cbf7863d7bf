#include "common/core/ledger.h"

/* Returns whether the copy is whole: its totals then add up to the time of the last switch. */
static bool copy_ledger(const struct ledger *ledger, uint64_t origin_ticks, struct ledger *copy)
{
    uint64_t end_ticks = origin_ticks;
    copy->since_ticks = __atomic_load_n(&ledger->since_ticks, __ATOMIC_ACQUIRE);
    copy->state = __atomic_load_n(&ledger->state, __ATOMIC_ACQUIRE);
    for (int state = 0; state < THREAD_STATE_COUNT; state++) {
        copy->ticks[state] = __atomic_load_n(&ledger->ticks[state], __ATOMIC_ACQUIRE);
        end_ticks += copy->ticks[state];
    }
    bool whole = end_ticks == copy->since_ticks;
    copy->since_ticks = end_ticks;
    return whole;
}

void ledger_totals(const struct ledger *ledger, uint64_t origin_ticks, uint64_t now_ticks,
                   uint64_t totals[THREAD_STATE_COUNT])
{
    /* Bounded, since the owner may have been stopped in mid-switch. */
    enum { TRIES = 100 };
    struct ledger copy;
    for (int attempt = 0; attempt < TRIES; attempt++)
        if (copy_ledger(ledger, origin_ticks, &copy))
            break;

    ledger_switch(&copy, copy.state, max_u64(now_ticks, copy.since_ticks));
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        totals[state] = copy.ticks[state];
}
