/* The records of hardware and software counters. */
#ifndef MPIPROF_SOURCES_COUNTERS_RECORDS_H
#define MPIPROF_SOURCES_COUNTERS_RECORDS_H

#include "common/profile/records.h"
#include "common/sources/counters/rows.h"

/* One for each counter that was asked for. */
struct counter_record {
    uint32_t number;
    uint32_t is_void; /* none of its counts means anything */
    char name[128];
    char problem[312];
};

#define UNSAMPLED_THREAD UINT32_MAX

/* One thread's counts in one scope. Each mask has a bit for each counter. */
struct count_record {
    uint64_t region;
    struct place place;
    uint32_t scope; /* an enum counter_scope */
    /* 0 for a thread with a ledger. For any other, its number in samples, or UNSAMPLED_THREAD. */
    uint32_t other_thread;
    struct counts {
        uint32_t wanted;
        uint32_t counted;
        uint32_t lost; /* for some of the time */
        uint32_t scaled;
        uint64_t values[MOST_COUNTERS];
    } counts;
};

static inline bool mask_has(uint32_t mask, size_t counter)
{
    return mask >> counter & 1;
}

static inline bool count_is_known(const struct counts *counts, size_t counter)
{
    return mask_has(counts->counted & ~counts->lost, counter);
}

#endif
