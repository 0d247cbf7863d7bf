#include "common/sources/samples/tick_check.h"

enum { SAMPLES_PER_ROUND = 48, LEAST_TICKS = 8, LEAST_ROUNDS = 2, MOST_IN_BIN = 4096 };

void tick_check_add(struct tick_check *check, bool is_tick, const struct interrupted_code *code,
                    uint64_t count)
{
    unsigned bins[PLACE_VIEWS] = {KERNEL_BIN, KERNEL_BIN};
    if (code) {
        bins[0] = (code->address >> 5) % KERNEL_BIN;
        bins[1] = ((code->address >> 11) + (code->stack_pointer >> 3)) % KERNEL_BIN;
    }
    for (int view = 0; view < PLACE_VIEWS; view++) {
        uint16_t *bin =
            &(is_tick ? check->round.at_ticks : check->round.at_random)[view][bins[view]];
        *bin = (uint16_t)min_u64(*bin + count, MOST_IN_BIN);
    }
}

static int64_t sum(const uint16_t *bins)
{
    int64_t total = 0;
    for (int bin = 0; bin < PLACE_BINS; bin++)
        total += bins[bin];
    return total;
}

/* Pearson's chi-squared test, in fixed point with 4 bits of fraction. Chance seldom fails it. */
static bool are_alike(const uint16_t *ticks, const uint16_t *random)
{
    int64_t tick_count = sum(ticks), random_count = sum(random), chi_square = 0, freedom = -1;
    if (tick_count < LEAST_TICKS)
        return false;
    for (int bin = 0; bin < PLACE_BINS; bin++) {
        int64_t both = ticks[bin] + random[bin];
        int64_t gap = ticks[bin] * random_count - random[bin] * tick_count;
        if (both == 0)
            continue;
        chi_square += 16 * (gap * gap / both) / (tick_count * random_count);
        freedom++;
    }
    return chi_square <= 16 * (freedom * 3 / 2 + 7);
}

/* Old rounds fade once there are many, which keeps the sums small. */
static void add_round(uint16_t *all, const uint16_t *round, bool fades)
{
    for (int bin = 0; bin < PLACE_BINS; bin++)
        all[bin] = (uint16_t)min_u64((all[bin] >> fades) + round[bin], MOST_IN_BIN);
}

bool tick_check_passes(struct tick_check *check)
{
    struct place_counts *round = &check->round, *all = &check->all;
    if (sum(round->at_random[0]) < SAMPLES_PER_ROUND)
        return false;
    bool passes = ++check->rounds >= LEAST_ROUNDS;
    bool fades = sum(all->at_ticks[0]) + sum(all->at_random[0]) > MOST_IN_BIN / 2;
    for (int view = 0; view < PLACE_VIEWS; view++) {
        add_round(all->at_ticks[view], round->at_ticks[view], fades);
        add_round(all->at_random[view], round->at_random[view], fades);
        passes = passes && are_alike(round->at_ticks[view], round->at_random[view]) &&
                 are_alike(all->at_ticks[view], all->at_random[view]);
    }
    tick_check_begin_round(check);
    return passes;
}

bool tick_check_still_holds(struct tick_check *check)
{
    bool holds = true;
    for (int view = 0; view < PLACE_VIEWS; view++)
        holds = holds && are_alike(check->round.at_ticks[view], check->all.at_random[view]);
    tick_check_begin_round(check);
    return holds;
}
