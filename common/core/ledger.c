#include "common/core/ledger.h"

void ledger_totals(const struct ledger *ledger, uint64_t origin_ticks, uint64_t now_ticks,
                   uint64_t totals[THREAD_STATE_COUNT])
{
    /* A whole copy adds up to the time of the last switch. The tries are bounded, since the owner
     * may have been stopped in mid-switch. */
    enum { TRIES = 100 };
    uint64_t since_ticks, end_ticks, open_state;
    int attempt = 0;
    do {
        since_ticks = __atomic_load_n(&ledger->since_ticks, __ATOMIC_ACQUIRE);
        open_state = __atomic_load_n(&ledger->state, __ATOMIC_ACQUIRE);
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            totals[state] = __atomic_load_n(&ledger->ticks[state], __ATOMIC_ACQUIRE);
        end_ticks = states_end_ticks(totals, origin_ticks);
    } while (end_ticks != since_ticks && ++attempt < TRIES);
    totals[open_state] += excess_u64(now_ticks, end_ticks);
}
