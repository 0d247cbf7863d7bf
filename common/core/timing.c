#include "common/core/timing.h"

/* A site earns credit as time passes, and pays for each timed call from it. */
enum {
    ELAPSED_PER_CREDIT = 200,
    READS_PER_TIMED_CALL = 8, /* two reads, the bookkeeping, and its mispredicted branches */
    MOST_CALLS_SAVED_UP = 1024,
    LONG_CALL_READS = 1024,
    PRICES_PER_RARE_CALL = 2, /* a timed call after a long gap finds our code cold */
    MOST_SKIPPED_IN_TIGHT_LOOP = 4095,
    /* So that no one timed call stands for much of a site. */
    LEAST_CALLS_PER_SKIPPED = 256,
};

bool timing_is_exact;

static uint64_t next_random(uint64_t *random)
{
    *random = *random * UINT64_C(6364136223846793005) + 1;
    return *random >> 33;
}

bool timing_is_long(uint64_t call_ticks)
{
    return call_ticks > LONG_CALL_READS * clock_traits.read_cost_ticks;
}

uint64_t timing_cost_ticks(void)
{
    return READS_PER_TIMED_CALL * clock_traits.read_cost_ticks;
}

static bool can_afford_next_call(struct sampled_timing *sampled_timing, uint64_t now_ticks)
{
    uint64_t price = timing_cost_ticks();
    uint64_t earned = (now_ticks - sampled_timing->last_end_ticks) / ELAPSED_PER_CREDIT;
    sampled_timing->credit_ticks +=
        min_u64(earned, excess_u64(MOST_CALLS_SAVED_UP * price, sampled_timing->credit_ticks));
    sampled_timing->last_end_ticks = now_ticks;

    if (sampled_timing->credit_ticks < price)
        return false;
    sampled_timing->credit_ticks -= price;
    return true;
}

void timing_note_gap(struct sampled_timing *sampled_timing, uint64_t skipped, uint64_t calls,
                     uint64_t now_ticks)
{
    uint64_t gap_ticks = max_u64(now_ticks - sampled_timing->last_end_ticks, 1);
    uint64_t paying_ticks = timing_cost_ticks() * PRICES_PER_RARE_CALL * ELAPSED_PER_CREDIT;
    /* The mean of the draw is half of this. */
    uint64_t wanted = 2 * paying_ticks * skipped / gap_ticks;
    /* By steps, so that a loop which often pauses keeps its short gaps. */
    wanted = min_u64(wanted, max_u64(sampled_timing->most_skipped, MOST_SKIPPED) * 3 / 2);
    sampled_timing->most_skipped = (uint16_t)min_u64(
        min_u64(wanted, calls / LEAST_CALLS_PER_SKIPPED), MOST_SKIPPED_IN_TIGHT_LOOP);
    if (sampled_timing->most_skipped > MOST_SKIPPED)
        sampled_timing->last_end_ticks += min_u64(gap_ticks - 1, paying_ticks);
}

uint64_t timing_choose_skip(struct sampled_timing *sampled_timing, const struct ledger *ledger,
                            uint64_t *random)
{
    if (can_afford_next_call(sampled_timing, ledger->since_ticks))
        return 0;
    return 1 + next_random(random) % max_u64(sampled_timing->most_skipped, MOST_SKIPPED);
}
