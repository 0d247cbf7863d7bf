/* A process's bins, and how amounts are spread over them. The running process has them in its state
 * file. The reader has a copy, to which it adds by the same rules what had not been added yet.
 *
 * Moments are on the profiler's clock, and not before its last start. Nothing here takes a lock.
 * What there is no memory for is left out. */
#ifndef MPIPROF_SOURCES_TIMELINE_BINS_H
#define MPIPROF_SOURCES_TIMELINE_BINS_H

#include "common/sources/timeline/series.h"
#include "common/sources/timeline/top_list.h"

struct bins {
    struct timeline_record *record;
    const struct process_record *process;
    void *(*allocate)(enum record_kind kind, size_t bytes); /* zeroed; or NULL */
    struct series *series[SERIES_COUNT];
    struct top_list *lists[MOST_COARSE_BINS];
    struct top_list *spare_lists[MOST_COARSE_BINS + 1];
    size_t spare_count;
};

/* Fixes where the bins start. The measured time must have begun. */
void bins_begin(struct bins *bins, uint64_t first_width_ticks) CORE_SYMBOL(bins_begin);

/* Empties them, so that they must be begun again. */
void bins_clear(struct bins *bins);

/* Doubles the bins until they reach the moment. It must come before any amount that ends there. */
void bins_reach(struct bins *bins, uint64_t ticks) CORE_SYMBOL(bins_reach);

/* `extra_bits` is 0 for the fine bins, and COARSE_BITS for the others. */
size_t bins_index(const struct bins *bins, uint64_t ticks, int extra_bits);
uint64_t bins_next_start(const struct bins *bins, uint64_t ticks, int extra_bits)
    CORE_SYMBOL(bins_next_start);

/* A stretch of time. One with no length lies in the bin of its start. */
struct stretch {
    uint64_t from_ticks, to_ticks;
};

/* These two make what is missing. NULL when out of memory. */
struct series *bins_series(struct bins *bins, size_t subject);
struct top_list *bins_list(struct bins *bins, size_t bin);

/* These two spread evenly, and lose nothing to rounding. */
void bins_add(struct bins *bins, size_t subject, struct stretch stretch, uint64_t amount);
void bins_add_item(struct bins *bins, uint64_t key, struct stretch stretch,
                   struct item_figures figures);

void bins_note_rss(struct bins *bins, uint64_t ticks, uint64_t bytes);

/* Takes one thread's time out of a series, from the moment backwards, and moves the moment to where
 * it stopped. `to_subject` gets the time in the same bins, unless that is SERIES_COUNT. Returns how
 * much there was. */
uint64_t bins_take_back(struct bins *bins, size_t subject, size_t to_subject, uint64_t *at_ticks,
                        uint64_t ticks);

static inline size_t series_of_state(enum thread_group group, int state)
{
    return SERIES_STATES + (size_t)group * THREAD_STATE_COUNT + (size_t)state;
}

static inline size_t series_of_thread(uint32_t number)
{
    return SERIES_THREADS + min_u64(number, MOST_THREAD_SERIES);
}

/* The part of `amount` that `part` is of `whole`, rounded down. */
static inline uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole)
{
    __extension__ typedef unsigned __int128 wide;
    return part >= whole ? amount : (uint64_t)((wide)amount * part / whole);
}

static inline uint64_t bins_ticks_of(const struct bins *bins, uint64_t ns)
{
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)((wide)ns * bins->record->first_width_ticks >> FIRST_WIDTH_BITS);
}

#endif
