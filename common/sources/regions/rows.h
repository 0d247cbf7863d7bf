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

/* A thread's visits to a region. Their time is in the thread state rows. An OpenMP worker serves
 * the region that its team's opener was in. */
struct named_region_thread_row {
    int64_t region;
    int64_t served; /* the part of the path that the thread did not begin itself; unknown if none */
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int before_init_ns; /* before MPI's init ended, and so in no thread state row */
    int64_t serial;          /* 1 if the main thread began it outside any parallel region */
    int64_t folded;          /* of OTHER_RANKS: how many of those ranks have this row */
};

#endif
