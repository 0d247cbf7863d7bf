#include "common/sources/sleeps/pace.h"

#include "common/base/compiler.h"

enum { NS_PER_MS = 1000000, SHORTEST_SLOT_NS = 2 * NS_PER_MS, SLEEPY_NS = 1000 * NS_PER_MS };

/* A slot is a part of the run's age, so a short run gets enough looks and a long one few. */
struct rate {
    uint64_t slots_per_age;
    uint64_t longest_slot_ns;
    uint64_t slot_per_cost; /* the least, once the run is two seconds old */
};

/* Threads that sleep leave their cores free. */
static const struct rate sleepy = {400, 40 * (uint64_t)NS_PER_MS, 50};
static const struct rate busy = {10, 100 * (uint64_t)NS_PER_MS, 1500};

uint64_t pace_slot_ns(const struct pace *pace)
{
    const struct rate *rate = pace->age_ns < pace->sleepy_until_ns ? &sleepy : &busy;
    uint64_t slot_ns = min_u64(pace->age_ns / rate->slots_per_age, rate->longest_slot_ns);
    uint64_t slot_per_cost =
        min_u64(rate->slot_per_cost, sleepy.slot_per_cost + pace->age_ns / NS_PER_MS * 3 / 4);
    return max_u64(max_u64(slot_ns, SHORTEST_SLOT_NS), pace->cost_ns * slot_per_cost);
}

void pace_note_round(struct pace *pace, uint64_t slot_ns, uint64_t cost_ns, bool has_found_sleep)
{
    /* A module's first stack costs many times the usual, which must not blind the next rounds. */
    enum { SMOOTHING = 4, LEAST_LIMIT_NS = 100000 };
    cost_ns = min_u64(cost_ns, 2 * pace->cost_ns + LEAST_LIMIT_NS);
    pace->cost_ns = (pace->cost_ns * (SMOOTHING - 1) + cost_ns) / SMOOTHING;
    pace->age_ns += slot_ns;
    if (has_found_sleep)
        pace->sleepy_until_ns = pace->age_ns + SLEEPY_NS;
}
