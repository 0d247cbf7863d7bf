/* The rows of the regions that a program names through the user API.
 *
 * A region is a path of nested names, and a thread is in at most one at a time. All figures are
 * exclusive: they leave out the regions within. */
#ifndef MPIPROF_SOURCES_REGIONS_ROWS_H
#define MPIPROF_SOURCES_REGIONS_ROWS_H

#include "common/profile/schema.h"

enum { NAMED_REGION_DEPTH_LIMIT = 64 };

struct named_region_row {
    int64_t region; /* a 53-bit hash of the path, so the same on every rank */
    int64_t parent; /* unknown for an outermost one */
    const char *name;
};

/* An OpenMP worker serves the region that its team's opener was in. */
struct named_region_thread_row {
    int64_t region;
    int64_t served; /* the part of the path that the thread did not begin itself; unknown if none */
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int useful_ns;
    wide_int mpi_ns;
    wide_int openmp_wait_ns;
    wide_int openmp_overhead_ns;
    wide_int before_init_ns; /* before MPI's init ended, and so in none of the times above */
    int64_t serial;          /* 1 if the main thread began it outside any parallel region */
    int64_t folded;          /* of OTHER_RANKS: how many of those ranks have this row */
};

/* The rest divide other tables' figures among the regions. */

struct named_region_call_row {
    int64_t region;
    const char *function; /* "MPI_Send" */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int timed_calls;
    wide_int time_ns;
    wide_int bytes_sent;
    wide_int bytes_received;
};

struct named_region_construct_row {
    int64_t region;
    const char *construct; /* its kind */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    wide_int count;
    wide_int time_ns;
    wide_int wait_ns;
    int64_t estimated;
};

/* Of useful work only. */
struct named_region_sample_row {
    int64_t region;
    int64_t stack;
    int64_t rank;
    int64_t thread;
    wide_int samples;
    wide_int time_ns;
};

#endif
