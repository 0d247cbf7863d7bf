/* The reader's copy of a process's bins, and what the writers of its rows share.
 *
 * The bins give only the shape. Each row gets its share of the total that the other tables have, so
 * the sums are exact whatever rounding, a kill or damage has done to the bins. */
#ifndef MPIPROF_SOURCES_TIMELINE_COPY_H
#define MPIPROF_SOURCES_TIMELINE_COPY_H

#include "common/profile/state/state_reader.h"
#include "common/sources/timeline/bins.h"

struct bins_copy {
    struct state_reader *reader;
    struct bins bins;
    struct timeline_record record;
    uint64_t lead_ticks; /* from the axis's zero to the first bin */
};

/* The bins reach the end of the run, but hold only what the process had put there. */
void copy_open(struct bins_copy *copy, struct state_reader *reader,
               const struct timeline_record *record);
void copy_release(struct bins_copy *copy);

/* All zeros if the series is missing. */
const uint64_t *copy_values(const struct bins_copy *copy, size_t subject);

struct bin_keys {
    int64_t start_ns, width_ns;
};

struct bin_keys copy_bin_keys(const struct bins_copy *copy, size_t bin, int extra_bits);

/* Hands out a total by weights, and loses nothing to rounding. */
struct division {
    uint64_t total, all_weight;
    uint64_t passed_weight, given;
};

static inline uint64_t sum_u64(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t division_next(struct division *division, uint64_t weight)
{
    if (!weight)
        return 0;
    division->passed_weight = sum_u64(division->passed_weight, weight);
    uint64_t before = division->given;
    division->given = share_of(division->total, division->passed_weight, division->all_weight);
    return division->given - before;
}

/* With no weights at all, the bin in which the run ended gets the total. */
void copy_divide(const struct bins_copy *copy, uint64_t total, const uint64_t *weights,
                 int extra_bits, uint64_t *shares);

#endif
