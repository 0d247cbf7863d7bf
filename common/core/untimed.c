#include "common/core/untimed.h"

/* A gap is short if this many fit in a step. That leaves room for the interrupt which comes with a
 * step, and which would otherwise carry most short gaps in among the medium ones. */
enum { SHORT_GAPS_PER_STEP = 16 };

enum { CHANCE_DEVIATIONS = 4 };

/* Sleeps seldom add up to this without a step among them. */
enum { MOST_UNDECIDED_STEPS = 8 };

enum { BLOCKED_PART = 0 }; /* of a struct off_cpu_mark */

static enum gap_length length_of(uint64_t gap_ticks)
{
    if (gap_ticks >= coarse_clock.step_ticks)
        return GAP_LONG;
    return gap_ticks >= coarse_clock.step_ticks / SHORT_GAPS_PER_STEP ? GAP_MEDIUM : GAP_SHORT;
}

/* Returns how much of it there was useful time for. */
static uint64_t charge(const struct sampled_call *call, uint64_t ticks)
{
    ticks = ledger_move(call->ledger, THREAD_USEFUL, call->state, ticks);
    call->timing->ticks += ticks;
    call->site->unreported_ticks += ticks;
    return ticks;
}

static uint64_t all_useful_ticks(const struct sampled_call *call)
{
    return excess_u64(call->ledger->ticks[THREAD_USEFUL], call->site->last_useful_ticks);
}

/* Time off the CPU is measured, so no estimate may take it out of useful work. */
static uint64_t off_cpu_ticks(const struct sampled_call *call)
{
    return call->state == THREAD_USEFUL ? 0 : off_cpu_since(call->ledger, call->site->last_off_cpu);
}

/* Of the gap so far. Its calls cannot have taken longer. */
static uint64_t useful_ticks(const struct sampled_call *call)
{
    return excess_u64(all_useful_ticks(call), off_cpu_ticks(call));
}

/* If the prices were right, the number of steps inside the calls would have about a Poisson
 * distribution, and their time a variance of one step times the price. Nothing is added within
 * four deviations of that, and nearly all of what lies far beyond. */
static void add_sampled(const struct sampled_call *call, enum gap_length length, uint64_t ticks)
{
    __extension__ typedef unsigned __int128 wide;
    struct gap_totals *totals = &call->site->totals[length];
    totals->sampled_ticks += ticks;
    uint64_t beyond_ticks = excess_u64(totals->sampled_ticks, totals->priced_ticks);
    wide variance = (wide)coarse_clock.step_ticks * totals->priced_ticks;
    wide chance_ticks = variance * CHANCE_DEVIATIONS * CHANCE_DEVIATIONS / max_u64(beyond_ticks, 1);
    if (beyond_ticks > chance_ticks + totals->added_ticks)
        totals->added_ticks +=
            charge(call, beyond_ticks - (uint64_t)chance_ticks - totals->added_ticks);
    /* Nor is it chance, as far as the long calls among the timed ones bear it out. */
    uint64_t *doubted_ticks = &call->site->doubted_ticks;
    uint64_t agreed_ticks =
        charge(call, min_u64(excess_u64(beyond_ticks, totals->added_ticks), *doubted_ticks));
    totals->added_ticks += agreed_ticks;
    *doubted_ticks -= agreed_ticks;
}

/* Of the gap so far. */
static uint64_t sleep_ticks(const struct sampled_call *call)
{
    return min_u64(off_cpu_ticks(call),
                   excess_u64(off_cpu_mark_of(call->ledger).ticks[BLOCKED_PART],
                              call->site->last_off_cpu.ticks[BLOCKED_PART]));
}

static bool is_mostly_sleep(const struct sampled_call *call)
{
    return sleep_ticks(call) > 2 * useful_ticks(call);
}

/* A sleep that is shorter than a step may have none, and could then be in a call or between two.
 * Later sleeps that have a step decide for it. */
static void note_sleep_outside_steps(const struct sampled_call *call)
{
    struct sampled_timing *site = call->site;
    site->undecided_sleep_ticks = min_u64(site->undecided_sleep_ticks + sleep_ticks(call),
                                          MOST_UNDECIDED_STEPS * coarse_clock.step_ticks);
    if (call->coarse_at_start == site->coarse_at_start || !is_mostly_sleep(call))
        return;
    site->undecided_sleep_ticks = 0;
    site->sleeps_in_calls = false;
}

static void charge_undecided_sleeps(const struct sampled_call *call)
{
    struct sampled_timing *site = call->site;
    uint64_t *earlier_ticks = &site->last_off_cpu.ticks[BLOCKED_PART];
    struct off_cpu_mark mark = off_cpu_mark_of(call->ledger);
    uint64_t ticks = charge(call, min_u64(site->undecided_sleep_ticks,
                                          min_u64(*earlier_ticks, mark.ticks[BLOCKED_PART])));
    mark.ticks[BLOCKED_PART] -= ticks;
    off_cpu_move(call->ledger, mark, call->state, ticks);
    /* They were no part of this gap. */
    *earlier_ticks -= ticks;
    site->last_useful_ticks = excess_u64(site->last_useful_ticks, ticks);
    site->undecided_sleep_ticks = 0;
}

/* A thread that leaves its CPU in a call often finds that the coarse clock has moved. That time is
 * measured, and need not be estimated. Returns how many of the steps it explains. */
static uint64_t charge_off_cpu(const struct sampled_call *call, uint64_t steps)
{
    const uint64_t step_ticks = coarse_clock.step_ticks;
    uint64_t ticks = min_u64(off_cpu_ticks(call), all_useful_ticks(call));
    if (length_of(ticks) == GAP_SHORT && !is_mostly_sleep(call))
        return 0;
    if (is_mostly_sleep(call)) {
        /* Chance can put one step in a short call beside a sleep, but seldom two in a row. */
        if (call->site->sleeps_in_calls)
            charge_undecided_sleeps(call);
        call->site->sleeps_in_calls = true;
    }
    ticks = charge(call, min_u64(ticks, (steps + 1) * step_ticks));
    off_cpu_move(call->ledger, call->site->last_off_cpu, call->state, ticks);
    return length_of(useful_ticks(call)) == GAP_SHORT ? steps
                                                      : (ticks + step_ticks / 2) / step_ticks;
}

void untimed_note_step(const struct sampled_call *call)
{
    struct sampled_timing *site = call->site;
    const uint64_t step_ticks = coarse_clock.step_ticks;
    /* A reset since the call's start has ended its gap. */
    if (!site->last_end_ticks)
        return;
    uint64_t gap_ticks = call->ledger->since_ticks - site->last_end_ticks;
    uint64_t steps = min_u64(coarse_clock_steps(call->coarse_at_start, call->coarse_at_end),
                             gap_ticks / step_ticks + 1);
    uint64_t explained_steps = charge_off_cpu(call, steps);
    /* The site may have turned slow. */
    if (length_of(gap_ticks) == GAP_LONG)
        call->timing->calls_to_skip = 0;
    if (explained_steps >= steps)
        return;
    steps -= explained_steps;
    if (length_of(gap_ticks) != GAP_LONG) {
        /* What it stands for depends on how long the gap will be. */
        site->has_step = true;
        return;
    }
    uint64_t ticks = (steps + site->has_step) * step_ticks;
    /* If the call had all of the gap's steps, the gap's length is the finer measure of it. */
    if (call->coarse_at_start == site->coarse_at_start && !explained_steps &&
        length_of(excess_u64(gap_ticks, useful_ticks(call))) == GAP_SHORT)
        ticks = useful_ticks(call);
    site->has_step = false;
    /* Chance can put one step in a call, but not two. */
    uint64_t sure_ticks = charge(call, min_u64((steps - 1) * step_ticks, useful_ticks(call)));
    add_sampled(call, GAP_LONG, excess_u64(ticks, sure_ticks));
}

/* Medium gaps are often ones that a single long call has drawn out, and their lengths are known. So
 * a step in one decides for all of them since the last such step, and they are never overdrawn. */
static uint64_t weigh_step(const struct sampled_call *call, uint64_t gap_ticks)
{
    struct sampled_timing *site = call->site;
    if (length_of(gap_ticks) != GAP_MEDIUM)
        return coarse_clock.step_ticks;
    uint64_t ticks = site->undecided_ticks + gap_ticks;
    site->undecided_ticks = call->coarse_at_start == site->coarse_at_start ? ticks : 0;
    return ticks;
}

static void settle_gap(const struct sampled_call *call, uint64_t skipped, uint64_t call_ticks)
{
    struct sampled_timing *site = call->site;
    uint64_t gap_ticks = excess_u64(call->ledger->since_ticks - site->last_end_ticks, call_ticks);
    enum gap_length length = length_of(gap_ticks);
    site->last_length = (uint8_t)length;
    note_sleep_outside_steps(call);
    site->totals[length].priced_ticks +=
        charge(call, min_u64(skipped * site->price_ticks, useful_ticks(call)));
    /* One call, which may only have been interrupted, is no ground for doubting thousands. */
    if (timing_is_long(call_ticks) && length_of(call_ticks) == GAP_SHORT)
        site->doubted_ticks += min_u64(skipped, MOST_SKIPPED) * call_ticks;
    uint64_t step_ticks = weigh_step(call, gap_ticks);
    if (site->has_step)
        add_sampled(call, length, step_ticks);
}

/* A site that has had one long call may have more. Steps measure the longest well, but with less
 * credit the others read over 10% out. They do not matter if they are lost among the ordinary
 * calls, as those that were only interrupted are: so the calls that it pays for last ten times as
 * long at most. */
static uint64_t credit_for_long_call(const struct sampled_timing *site, uint64_t call_ticks)
{
    uint64_t calls = 10 * call_ticks / max_u64(site->price_ticks, 1);
    return min_u64(2 * call_ticks, calls * timing_cost_ticks());
}

/* Longer gaps would find fewer of them. */
static bool may_hide_long_calls(const struct sampled_timing *site)
{
    uint64_t priced_ticks = 0, beyond_ticks = 0;
    for (int length = 0; length < GAP_LENGTH_COUNT; length++) {
        const struct gap_totals *totals = &site->totals[length];
        priced_ticks += totals->priced_ticks;
        beyond_ticks += excess_u64(totals->sampled_ticks, totals->priced_ticks);
    }
    return beyond_ticks > priced_ticks / 4 + 2 * coarse_clock.step_ticks;
}

static void set_price(const struct sampled_call *call, uint64_t call_ticks)
{
    struct sampled_timing *site = call->site;
    /* A timed call includes one clock read, which the skipped ones did not make. */
    uint64_t ticks = excess_u64(call_ticks, clock_traits.read_cost_ticks);
    /* On a busy host, the check before a timed call is where the kernel tends to take the core
     * away. That call then finds cold caches, and the skipped ones did not. */
    bool may_be_cold = site->price_ticks && ticks > site->price_ticks &&
                       off_cpu_since(call->ledger, site->last_off_cpu);
    if (!timing_is_long(call_ticks) && !may_be_cold)
        site->price_ticks = ticks;
}

uint64_t untimed_end_gap(const struct sampled_call *call, uint64_t call_ticks, uint64_t *random)
{
    struct sampled_timing *site = call->site;
    if (timing_is_exact) {
        site->calls_accounted = call->timing->calls;
        return 0;
    }
    set_price(call, call_ticks);
    uint64_t skipped = excess_u64(call->timing->calls, site->calls_accounted + 1);
    if (skipped) {
        settle_gap(call, skipped, call_ticks);
        if (may_hide_long_calls(site))
            site->most_skipped = 0;
        else
            timing_note_gap(site, skipped, call->timing->calls, call->ledger->since_ticks);
    }
    site->calls_accounted = call->timing->calls;
    site->last_useful_ticks = call->ledger->ticks[THREAD_USEFUL];
    site->last_off_cpu = off_cpu_mark_of(call->ledger);
    site->coarse_at_start = call->coarse_at_end;
    site->has_step = false;

    if (timing_is_long(call_ticks) && call_ticks < coarse_clock.step_ticks / 2)
        site->credit_ticks += credit_for_long_call(site, call_ticks);
    uint64_t to_skip = timing_choose_skip(site, call->ledger, random);
    /* Without that clock, a long call that was skipped would be lost. */
    call->timing->calls_to_skip = to_skip && coarse_clock_find() ? to_skip : 0;
    return untimed_take_unreported(site);
}

void untimed_settle_otherwise(struct sampled_timing *site, const struct timing *timing,
                              const struct ledger *ledger, uint64_t ticks)
{
    site->totals[site->last_length].priced_ticks += ticks;
    site->calls_accounted = timing->calls;
    site->last_useful_ticks = ledger->ticks[THREAD_USEFUL];
    site->last_off_cpu = off_cpu_mark_of(ledger);
    site->doubted_ticks = site->undecided_sleep_ticks = 0;
    site->has_step = false;
}
