/* The rows of hardware and software counters. */
#ifndef MPIPROF_SOURCES_COUNTERS_ROWS_H
#define MPIPROF_SOURCES_COUNTERS_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

enum { MOST_COUNTERS = 16 };

/* A counter's source row has this before its name. */
#define COUNTER_SOURCE "counter "

enum counter_scope {
    SCOPE_THREAD,   /* its whole measured time */
    SCOPE_REGION,   /* a named region, without those within it */
    SCOPE_PARALLEL, /* an OpenMP region, with those within it, without its closing wait */
    SCOPE_COUNT
};

/* As a row spells it. */
static inline const char *counter_scope_name(enum counter_scope scope)
{
    return scope == SCOPE_THREAD ? "thread" : scope == SCOPE_REGION ? "region" : "parallel";
}

struct counter_row {
    const char *scope;
    int64_t region;     /* of a named region */
    const char *module; /* of an OpenMP region, placed as its construct row is */
    int64_t offset;
    int64_t rank;
    int64_t thread; /* unknown for the sum of those that have no thread row */
    const char *counter;
    wide_int count; /* if unknown, the source "counter NAME" says why */
    int64_t scaled; /* 1 if it shared the hardware with others, and is an estimate */
};

/* The records of hardware and software counters. */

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
