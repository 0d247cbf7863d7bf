/* The records in which a process keeps its bins. */
#ifndef MPIPROF_SOURCES_TIMELINE_RECORDS_H
#define MPIPROF_SOURCES_TIMELINE_RECORDS_H

#include "common/sources/timeline/rows.h"

/* Bins start at about a millisecond, and stop doubling after 130 years. */
enum { FIRST_WIDTH_BITS = 20, COARSE_BITS = 3, MOST_DOUBLINGS = 34 };
_Static_assert(MOST_COARSE_BINS << COARSE_BITS == MOST_BINS, "both kinds of bin end together");

/* One for the process. Its moments are on the profiler's clock, unless they are called real. */
struct timeline_record {
    uint64_t is_on;
    uint64_t origin_ticks; /* real: where the first bin starts; 0 until the bins are begun */
    uint64_t first_width_ticks;
    uint64_t doublings;

    /* The last scans of the sites and of the samples, and when the next ones are due: 0 for at
     * once. */
    uint64_t scanned_ticks, due_ticks;
    uint64_t samples_scanned_ticks, samples_due_ticks;
    uint64_t unscanned_sample_ns; /* of threads with no ledger */

    /* The last parallel region that outlasted a scan, as the thread that opened it counted it. */
    struct long_region {
        struct place place;
        uint64_t total_ticks, end_ticks;
    } long_region;

    /* The axis, in real ticks: its zero, and a later point. 0 where they were not measured. */
    uint64_t zero_ticks;
    uint64_t later_ticks, later_ns;
    uint64_t uncertainty_ns;
};

/* Whose time a series of states holds. */
enum thread_group { GROUP_MAIN, GROUP_WORKERS, GROUP_OTHERS, GROUP_COUNT };

enum byte_kind { BYTES_SENT, BYTES_RECEIVED, BYTES_READ, BYTES_WRITTEN, BYTE_KIND_COUNT };

/* Later threads share one series. */
enum { MOST_THREAD_SERIES = 128 };

/* What a series holds. Those from SERIES_THREADS have coarse bins. */
enum {
    SERIES_STATES, /* by group, then by state */
    SERIES_BYTES = SERIES_STATES + GROUP_COUNT * THREAD_STATE_COUNT,
    SERIES_SAMPLED = SERIES_BYTES + BYTE_KIND_COUNT, /* the work of threads with no ledger */
    SERIES_RSS,
    SERIES_THREADS, /* useful work, by the record's number */
    SERIES_COUNT = SERIES_THREADS + MOST_THREAD_SERIES + 1
};

/* One figure by bin. */
struct series {
    uint64_t subject;
    uint64_t progress;    /* see series.c */
    uint64_t first_value; /* during a doubling */
    uint64_t values[];
};

#define SERIES_RECORD_BYTES(bins) (sizeof(struct series) + (bins) * sizeof(uint64_t))

/* An item is a site, a construct, a named region or a stack. */
enum item_kind {
    ITEM_MPI_CALL,
    ITEM_MPI_WAIT,
    ITEM_IO_SITE,
    ITEM_CONSTRUCT,
    ITEM_REGION,
    ITEM_SAMPLE,
    ITEM_KIND_COUNT
};

/* In the order of the kind's row. The first is the time, in ticks. */
enum { ITEM_FIGURES = 4 };
struct item_figures {
    uint64_t values[ITEM_FIGURES];
};

/* An item's key has its kind in the top bits. Stacks that end in one function, under the same
 * callers, also share the rest of the upper half, whose first bit says that they are the main
 * thread's. */
enum { KEY_KIND_SHIFT = 60, KEY_THREAD_SHIFT = 59, KEY_FUNCTION_SHIFT = 32 };

enum { TOP_LIST_ITEMS = 95 };

/* The costliest items of one coarse bin. */
struct top_list {
    uint64_t position; /* see top_list_position(); 0 while it is spare */
    uint64_t count;
    uint64_t least_ticks; /* no item has less, once it is full */
    struct item_figures rest[ITEM_KIND_COUNT];
    uint64_t keys[TOP_LIST_ITEMS];
    struct item_figures figures[TOP_LIST_ITEMS];
};
_Static_assert(sizeof(struct top_list) <= sizeof((struct block *)0)->records, "it fits a block");

enum { POSITIONS_PER_DOUBLING = 256 };

static inline uint64_t top_list_position(uint64_t doublings, uint64_t bin)
{
    return (doublings + 1) * POSITIONS_PER_DOUBLING + bin;
}

#endif
