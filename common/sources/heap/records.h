/* The records of a process's heap. All threads write them, under one lock. A sampled block counts
 * with the bytes that it stands for. */
#ifndef MPIPROF_SOURCES_HEAP_RECORDS_H
#define MPIPROF_SOURCES_HEAP_RECORDS_H

#include "common/profile/records.h"

enum { MOST_HEAP_FRAMES = 16 };

struct heap_record {
    uint64_t exact_bytes;
    uint64_t live_bytes;
    uint64_t peak_bytes;
    uint64_t sampled_bytes;
    uint64_t step;      /* counts the changes, and so serves as a clock */
    uint64_t peak_step; /* the change that made the peak */
};

struct heap_site_record {
    uint64_t live_bytes;
    uint64_t peak_bytes;
    uint64_t peak_from_step;
    uint64_t peak_until_step;
    uint64_t changed_step;
    uint64_t at_peak_bytes; /* stale unless the site has changed since the heap's peak */
    uint64_t allocated_bytes;
    uint64_t sampled_bytes;
    uint64_t blocks;
    uint64_t frame_count;
    struct place frames[MOST_HEAP_FRAMES];
};

/* So a new peak needs no pass over the sites. */
static inline uint64_t heap_site_at_peak_bytes(const struct heap_site_record *site,
                                               const struct heap_record *heap)
{
    return site->changed_step > heap->peak_step ? site->at_peak_bytes : site->live_bytes;
}

struct static_data_record {
    struct place place;
    uint64_t bytes;
};

#endif
