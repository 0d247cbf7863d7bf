#include "libmpiprof/backend/untimed.h"

/* A gap is short if this many fit in a step. That leaves room for the interrupt which comes with a
 * step, and which would otherwise carry most short gaps in among the medium ones. */
enum { SHORT_GAPS_PER_STEP = 16 };

enum { CHANCE_DEVIATIONS = 4 };

static enum gap_length length_of(uint64_t gap_ticks)
{
    if (gap_ticks >= coarse_clock.step_ticks)
        return GAP_LONG;
    return gap_ticks >= coarse_clock.step_ticks / SHORT_GAPS_PER_STEP ? GAP_MEDIUM : GAP_SHORT;
}

/* Returns how much of it there was useful time for. */
static uint64_t charge(const struct sampled_call *call, uint64_t ticks)
{
    ticks = min_u64(ticks, call->ledger->ticks[THREAD_USEFUL]);
    ledger_move(call->ledger, THREAD_USEFUL, call->state, ticks);
    call->site->timing.ticks += ticks;
    call->site->untimed.unreported_ticks += ticks;
    return ticks;
}

/* Of the gap so far. Its calls cannot have taken longer. */
static uint64_t useful_ticks(const struct sampled_call *call)
{
    return excess_u64(call->ledger->ticks[THREAD_USEFUL],
                      call->site->sampled_timing.last_useful_ticks);
}

/* If the prices were right, the number of steps inside the calls would have about a Poisson
 * distribution, and their time a variance of one step times the price. Nothing is added within
 * four deviations of that, and nearly all of what lies far beyond. */
static void add_sampled(const struct sampled_call *call, enum gap_length length, uint64_t ticks)
{
    __extension__ typedef unsigned __int128 wide;
    struct gap_totals *totals = &call->site->untimed.totals[length];
    totals->sampled_ticks += ticks;
    uint64_t beyond_ticks = excess_u64(totals->sampled_ticks, totals->priced_ticks);
    wide variance = (wide)coarse_clock.step_ticks * totals->priced_ticks;
    wide chance_ticks = variance * CHANCE_DEVIATIONS * CHANCE_DEVIATIONS / max_u64(beyond_ticks, 1);
    if (beyond_ticks > chance_ticks + totals->added_ticks)
        totals->added_ticks +=
            charge(call, beyond_ticks - (uint64_t)chance_ticks - totals->added_ticks);
    /* Nor is it chance, as far as the long calls among the timed ones bear it out. */
    uint64_t *doubted_ticks = &call->site->sampled_timing.doubted_ticks;
    uint64_t agreed_ticks =
        charge(call, min_u64(excess_u64(beyond_ticks, totals->added_ticks), *doubted_ticks));
    totals->added_ticks += agreed_ticks;
    *doubted_ticks -= agreed_ticks;
}

void untimed_note_step(const struct sampled_call *call)
{
    struct untimed_calls *untimed = &call->site->untimed;
    const uint64_t step_ticks = coarse_clock.step_ticks;
    uint64_t gap_ticks = call->ledger->since_ticks - call->site->sampled_timing.last_end_ticks;
    if (length_of(gap_ticks) != GAP_LONG) {
        /* What it stands for depends on how long the gap will be. */
        untimed->has_step = true;
        return;
    }
    uint64_t steps = min_u64(coarse_clock_steps(call->coarse_at_start, call->coarse_at_end),
                             gap_ticks / step_ticks + 1);
    uint64_t ticks = (steps + untimed->has_step) * step_ticks;
    /* If the call had all of the gap's steps, the gap's length is the finer measure of it. */
    if (call->coarse_at_start == untimed->coarse_at_start &&
        length_of(excess_u64(gap_ticks, useful_ticks(call))) == GAP_SHORT)
        ticks = useful_ticks(call);
    untimed->has_step = false;
    /* Chance can put one step in a call, but not two. */
    uint64_t sure_ticks = charge(call, min_u64((steps - 1) * step_ticks, useful_ticks(call)));
    add_sampled(call, GAP_LONG, excess_u64(ticks, sure_ticks));
    /* The site may have turned slow. */
    call->site->timing.calls_to_skip = 0;
}

/* Medium gaps are often ones that a single long call has drawn out, and their lengths are known. So
 * a step in one decides for all of them since the last such step, and they are never overdrawn. */
static uint64_t weigh_step(const struct sampled_call *call, uint64_t gap_ticks)
{
    struct untimed_calls *untimed = &call->site->untimed;
    if (length_of(gap_ticks) != GAP_MEDIUM)
        return coarse_clock.step_ticks;
    uint64_t ticks = untimed->undecided_ticks + gap_ticks;
    untimed->undecided_ticks = call->coarse_at_start == untimed->coarse_at_start ? ticks : 0;
    return ticks;
}

static void settle_gap(const struct sampled_call *call, uint64_t skipped, uint64_t call_ticks)
{
    struct untimed_calls *untimed = &call->site->untimed;
    uint64_t gap_ticks = excess_u64(
        call->ledger->since_ticks - call->site->sampled_timing.last_end_ticks, call_ticks);
    enum gap_length length = length_of(gap_ticks);
    untimed->last_length = (uint8_t)length;
    untimed->totals[length].priced_ticks +=
        charge(call, min_u64(skipped * untimed->price_ticks, useful_ticks(call)));
    if (timing_is_long(call_ticks) && length_of(call_ticks) == GAP_SHORT)
        call->site->sampled_timing.doubted_ticks += skipped * call_ticks;
    uint64_t step_ticks = weigh_step(call, gap_ticks);
    if (untimed->has_step)
        add_sampled(call, length, step_ticks);
}

uint64_t untimed_end_gap(const struct sampled_call *call, uint64_t call_ticks, uint64_t *random)
{
    struct mpi_site_record *site = call->site;
    struct untimed_calls *untimed = &site->untimed;
    /* A timed call includes one clock read, which the skipped ones did not make. */
    if (!timing_is_long(call_ticks))
        untimed->price_ticks = excess_u64(call_ticks, clock_traits.read_cost_ticks);
    uint64_t skipped = excess_u64(site->timing.calls, site->sampled_timing.calls_accounted + 1);
    if (skipped)
        settle_gap(call, skipped, call_ticks);
    site->sampled_timing.calls_accounted = site->timing.calls;
    site->sampled_timing.last_useful_ticks = call->ledger->ticks[THREAD_USEFUL];
    untimed->coarse_at_start = call->coarse_at_end;
    untimed->has_step = false;

    /* Steps measure rare calls of this length poorly: with less credit they read over 10% out. */
    if (timing_is_long(call_ticks) && call_ticks < coarse_clock.step_ticks / 2)
        site->sampled_timing.credit_ticks += 3 * call_ticks / 2;
    uint64_t to_skip = timing_choose_skip(&site->sampled_timing, call_ticks, call->ledger, random);
    /* Without that clock, a long call that was skipped would be lost. */
    site->timing.calls_to_skip = to_skip && coarse_clock_find() ? to_skip : 0;
    uint64_t gained_ticks = untimed->unreported_ticks;
    untimed->unreported_ticks = 0;
    return gained_ticks;
}

void untimed_add_known(struct mpi_site_record *site, struct ledger *ledger, uint64_t ticks)
{
    ledger_move(ledger, THREAD_USEFUL, THREAD_MPI, ticks);
    site->timing.ticks += ticks;
    site->untimed.totals[site->untimed.last_length].priced_ticks += ticks;
    site->sampled_timing.last_useful_ticks = ledger->ticks[THREAD_USEFUL];
}
