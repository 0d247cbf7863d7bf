#include "common/core/timing.h"

/* A site earns credit as time passes, and pays for each timed call from it. */
enum {
    ELAPSED_PER_CREDIT = 200,
    READS_PER_TIMED_CALL = 8, /* two reads, the bookkeeping, and its mispredicted branches */
    MOST_CALLS_SAVED_UP = 1024,
    LONG_CALL_READS = 1024,
    MOST_SKIPPED = 255,
};

static bool every_call_is_timed;

void timing_set_exact(bool exact)
{
    every_call_is_timed = exact;
}

static uint64_t next_random(uint64_t *random)
{
    *random = *random * UINT64_C(6364136223846793005) + 1;
    return *random >> 33;
}

bool timing_is_long(uint64_t call_ticks)
{
    return call_ticks > LONG_CALL_READS * clock_traits.read_cost_ticks;
}

static uint64_t estimate_skipped(uint64_t skipped, uint64_t sample_ticks,
                                 const struct sampled_timing *sampled_timing,
                                 const struct ledger *ledger)
{
    /* A timed call includes one clock read, which the skipped ones did not make. */
    uint64_t estimate = skipped * excess_u64(sample_ticks, clock_traits.read_cost_ticks);
    /* They ran in what the ledger took for useful work, so they cannot have taken longer. */
    return min_u64(estimate,
                   excess_u64(ledger->ticks[THREAD_USEFUL], sampled_timing->last_useful_ticks));
}

/* Returns the estimate for the calls skipped so far, or 0 if it must wait for another call. */
static uint64_t settle_skipped(struct timing *timing, struct sampled_timing *sampled_timing,
                               uint64_t call_ticks, struct ledger *ledger, enum thread_state state)
{
    uint64_t skipped = excess_u64(timing->calls, ++sampled_timing->calls_accounted);
    /* One long call may have been interrupted, so it takes a second to show that the site is slow.
     */
    if (skipped && timing_is_long(call_ticks) && !sampled_timing->doubted_ticks) {
        sampled_timing->doubted_ticks = call_ticks;
        return 0;
    }
    uint64_t sample_ticks = sampled_timing->doubted_ticks
                                ? min_u64(sampled_timing->doubted_ticks, call_ticks)
                                : call_ticks;
    uint64_t estimate = estimate_skipped(skipped, sample_ticks, sampled_timing, ledger);
    timing->ticks += estimate;
    ledger_move(ledger, THREAD_USEFUL, state, estimate);
    sampled_timing->doubted_ticks = 0;
    sampled_timing->calls_accounted = timing->calls;
    sampled_timing->last_useful_ticks = ledger->ticks[THREAD_USEFUL];
    return estimate;
}

static bool can_afford_next_call(struct sampled_timing *sampled_timing, uint64_t call_ticks,
                                 uint64_t now_ticks)
{
    uint64_t price = READS_PER_TIMED_CALL * clock_traits.read_cost_ticks;
    uint64_t earned = (now_ticks - sampled_timing->last_end_ticks) / ELAPSED_PER_CREDIT;
    sampled_timing->credit_ticks +=
        min_u64(earned, excess_u64(MOST_CALLS_SAVED_UP * price, sampled_timing->credit_ticks));
    /* A site that has had one long call may have more, which sampling would miss. */
    if (timing_is_long(call_ticks))
        sampled_timing->credit_ticks += call_ticks / 2;
    sampled_timing->last_end_ticks = now_ticks;

    if (sampled_timing->credit_ticks < price)
        return false;
    sampled_timing->credit_ticks -= price;
    return true;
}

uint64_t timing_choose_skip(struct sampled_timing *sampled_timing, uint64_t call_ticks,
                            const struct ledger *ledger, uint64_t *random)
{
    if (every_call_is_timed ||
        can_afford_next_call(sampled_timing, call_ticks, ledger->since_ticks))
        return 0;
    return 1 + next_random(random) % MOST_SKIPPED;
}

uint64_t timing_sample(struct timing *timing, struct sampled_timing *sampled_timing,
                       uint64_t call_ticks, struct ledger *ledger, enum thread_state state,
                       uint64_t *random)
{
    if (every_call_is_timed)
        return 0;
    /* A call that was timed out of turn is no sample of the others. */
    if (timing->calls_to_skip) {
        sampled_timing->calls_accounted++;
        return 0;
    }
    uint64_t estimate = settle_skipped(timing, sampled_timing, call_ticks, ledger, state);
    timing->calls_to_skip = timing_choose_skip(sampled_timing, call_ticks, ledger, random);
    return estimate;
}
