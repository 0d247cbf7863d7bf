/* Estimates the time of the calls that sampled timing skips. A gap is the stretch between two timed
 * calls of a site: its skipped calls, and all that the thread does among them.
 *
 * Each skipped call is priced at the time of the short call that ends its gap. That is precise for
 * even calls, and misses rare long ones. So the steps of the coarse clock are used too, as samples
 * of real time: those that fall inside skipped calls measure all of them, short and long, but only
 * roughly. What they show beyond the prices is added once it is too much to be chance. */
#ifndef MPIPROF_CORE_UNTIMED_H
#define MPIPROF_CORE_UNTIMED_H

#include "common/core/coarse_clock.h"
#include "common/core/timing.h"

/* A call that has just returned. */
struct sampled_call {
    struct timing *timing;
    struct sampled_timing *site;
    struct ledger *ledger;   /* switched at the call's end */
    enum thread_state state; /* that gets the estimates, at the expense of useful work */
    uint64_t coarse_at_start, coarse_at_end;
};

/* For a call that was timed as no more were to be skipped. Settles the gap before it, and sets how
 * many to skip next. Returns untimed_take_unreported(). */
uint64_t untimed_end_gap(const struct sampled_call *call, uint64_t call_ticks, uint64_t *random)
    CORE_SYMBOL(untimed_end_gap);

/* For a call that was timed for another reason, and so is no sample of the skipped ones. */
ALWAYS_INLINE void untimed_leave_out(struct sampled_timing *site)
{
    site->calls_accounted++;
}

/* For a skipped call during which the coarse clock moved. */
void untimed_note_step(const struct sampled_call *call) CORE_SYMBOL(untimed_note_step);

/* All that the site's estimate has gained since this was last asked. */
ALWAYS_INLINE uint64_t untimed_take_unreported(struct sampled_timing *site)
{
    uint64_t ticks = site->unreported_ticks;
    site->unreported_ticks = 0;
    return ticks;
}

/* For a site whose skipped calls so far are among `ticks` that were taken out of useful work for
 * another reason. They get no estimate on top of that. */
void untimed_settle_otherwise(struct sampled_timing *site, const struct timing *timing,
                              const struct ledger *ledger, uint64_t ticks)
    CORE_SYMBOL(untimed_settle_otherwise);

#endif
