/* A histogram of how long like calls took, which shows how long one takes that does not wait. Such
 * calls lie close together at the short end, and those that waited are spread out above them. */
#ifndef MPIPROF_SOURCES_MPI_DURATIONS_H
#define MPIPROF_SOURCES_MPI_DURATIONS_H

#include "common/base/compiler.h"

#include <stdint.h>

/* A call costs about as much as copying this many bytes. Smaller ones have no histogram, as those
 * that do not wait are mostly too short to be recorded. */
enum { BYTES_PER_CALL = 4096 };

/* Bins begin at 1, 1.5, 2, 3, 4, ... times a power of two. The first and last have no outer end. */
enum { DURATION_BINS = 16 };

struct durations {
    uint64_t ticks[DURATION_BINS];
    uint32_t calls[DURATION_BINS];
};

/* The power of two at which the bins begin, for calls of so many bytes. */
static inline int durations_first_power(uint64_t least_bytes, uint64_t long_call_ticks)
{
    enum { BYTES_PER_TICK = 8 };
    return 63 - __builtin_clzll(max_u64(least_bytes / BYTES_PER_TICK, long_call_ticks) | 2);
}

static inline void durations_add(struct durations *durations, int first_power, uint64_t ticks)
{
    int power = 63 - __builtin_clzll(ticks | 2);
    int bin = 2 * (power - first_power) + (int)(ticks >> (power - 1) & 1);
    bin = bin < 0 ? 0 : bin < DURATION_BINS ? bin : DURATION_BINS - 1;
    if (UNLIKELY(durations->calls[bin] == UINT32_MAX))
        return;
    durations->ticks[bin] += ticks;
    durations->calls[bin]++;
}

/* The mean of the calls that took up to twice the 5th percentile, so that neither a few that found
 * their data moved nor many that waited set it. 0 if they are too few, or lie beyond the bins. */
static inline uint64_t durations_usual_ticks(const struct durations *durations, int first_power)
{
    enum { CALLS_PER_SHORTEST = 20, LEAST_CALLS = 8, WHOLE = 256 };
    uint64_t all_calls = 0, calls = 0, ticks = 0;
    for (int bin = 0; bin < DURATION_BINS; bin++)
        all_calls += durations->calls[bin];
    int bin = -1;
    while (bin + 1 < DURATION_BINS && calls * CALLS_PER_SHORTEST <= all_calls) {
        calls += durations->calls[++bin];
        ticks += durations->ticks[bin];
    }
    if (bin + 3 >= DURATION_BINS)
        return 0;
    /* Twice this bin's mean lies as far into the next bin but one. */
    uint64_t width = UINT64_C(1) << ((first_power + bin / 2 - 1) & 63);
    uint64_t beyond_start =
        excess_u64(durations->ticks[bin] / durations->calls[bin], (uint64_t)(2 + bin % 2) * width);
    uint64_t share = min_u64(beyond_start * WHOLE / width, WHOLE);
    uint64_t last_calls = durations->calls[bin + 2] * share / WHOLE;
    calls += durations->calls[bin + 1] + last_calls;
    ticks += durations->ticks[bin + 1];
    if (last_calls)
        ticks += durations->ticks[bin + 2] / durations->calls[bin + 2] * last_calls;
    return calls < LEAST_CALLS ? 0 : ticks / calls;
}

#endif
