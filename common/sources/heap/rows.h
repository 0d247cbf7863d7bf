/* The rows that say what occupied a job's memory. Bytes are those that were asked for. "Live" is at
 * the end of the measured time. */
#ifndef MPIPROF_SOURCES_HEAP_ROWS_H
#define MPIPROF_SOURCES_HEAP_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

struct heap_row {
    int64_t rank;
    wide_int peak_bytes;
    wide_int live_bytes;
    wide_int sampled_bytes; /* of all that it allocated, the part that is an estimate */
    int64_t exact_bytes;    /* smaller blocks were sampled, once in this many bytes */
};

/* A site is the chain of calls from an allocation out to the first function that is no container's
 * or allocator's. Frames of system libraries, MPI and the OpenMP runtime are left out. */
struct heap_frame_row {
    int64_t site;  /* a 53-bit hash of its places, so the same on every rank */
    int64_t depth; /* 0 for the innermost */
    const char *module;
    int64_t offset;
};

struct heap_site_row {
    int64_t site; /* has no frames if its code is unknown */
    int64_t rank;
    wide_int peak_bytes;
    /* When it last held that much, by a count of the heap's changes. Sites whose spans overlap were
     * at their peaks together. */
    int64_t peak_from_step;
    int64_t peak_until_step;
    wide_int at_peak_bytes; /* when the rank's whole heap was at its peak */
    wide_int live_bytes;
    wide_int allocated_bytes; /* freed or not */
    wide_int sampled_bytes;   /* the part of those that is an estimate */
    wide_int blocks;
};

/* The writable segments of the program, and of each library that has large ones. */
struct static_data_row {
    const char *module;
    int64_t bytes; /* in each process that loads it */
};

/* Added by the report: the largest global and static variables of those modules. */
struct variable_row {
    const char *module;
    int64_t address; /* in the module's own file */
    const char *name;
    int64_t bytes;
};

/* The records of a process's heap. All threads write them, under one lock. A sampled block counts
 * with the bytes that it stands for. */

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
