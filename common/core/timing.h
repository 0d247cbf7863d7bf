/* Times the calls of a site. Calls that can block are all timed. Those that cannot are sampled: all
 * are timed while that costs under about 0.5% of the thread's time, and beyond that one in 128 on
 * average, at random, each standing for the untimed calls before it. In a loop so tight that even
 * this costs more, that falls to one in 2,048 as the calls add up. */
#ifndef MPIPROF_CORE_TIMING_H
#define MPIPROF_CORE_TIMING_H

#include "common/core/ledger.h"

enum { MOST_SKIPPED = 255 }; /* in a row, but for a tight loop */

/* Counts a call of a site whose timing is sampled. True if it need not be timed. */
ALWAYS_INLINE bool timing_skips_call(struct timing *timing)
{
    if (UNLIKELY(timing->calls_to_skip == 0))
        return false;
    timing->calls_to_skip--;
    timing->calls++;
    return true;
}

/* Adds the duration of a call that was already counted. */
ALWAYS_INLINE void timing_add(struct timing *timing, uint64_t ticks)
{
    if (UNLIKELY(ticks < timing->min_ticks || timing->timed_calls == 0))
        timing->min_ticks = ticks;
    if (UNLIKELY(ticks > timing->max_ticks))
        timing->max_ticks = ticks;
    timing->ticks += ticks;
    timing->timed_calls++;
}

/* For what a timed call cost beyond its timing, so that fewer are timed. */
ALWAYS_INLINE void timing_pay(struct sampled_timing *sampled_timing, uint64_t cost_ticks)
{
    sampled_timing->credit_ticks = excess_u64(sampled_timing->credit_ticks, cost_ticks);
}

/* A long call is no sample of others. */
bool timing_is_long(uint64_t call_ticks) CORE_SYMBOL(timing_is_long);

/* Of timing one call. */
uint64_t timing_cost_ticks(void);

/* After a timed call that ends a gap: sets the length of later gaps by the pace of this one. If
 * they are to be longer than usual, this one earns that much less credit, so that no further call
 * is timed for it. `calls` are all of the site's. */
void timing_note_gap(struct sampled_timing *sampled_timing, uint64_t skipped, uint64_t calls,
                     uint64_t now_ticks);

/* Pays for the next timed call and returns 0, or returns how many calls to skip. `random` is the
 * thread's generator. */
uint64_t timing_choose_skip(struct sampled_timing *sampled_timing, const struct ledger *ledger,
                            uint64_t *random) CORE_SYMBOL(timing_choose_skip);

/* No call is skipped. Set as the process starts. */
extern bool timing_is_exact CORE_SYMBOL(timing_is_exact);

#endif
