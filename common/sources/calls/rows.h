/* The rows of exact calls, from code that was built with -finstrument-functions. */
#ifndef MPIPROF_SOURCES_CALLS_ROWS_H
#define MPIPROF_SOURCES_CALLS_ROWS_H

#include "common/profile/schema.h"

/* The calls of one function by another, on all of a rank's threads. A function's place is its first
 * byte. */
struct call_arc_row {
    const char *module;
    int64_t offset;
    const char *caller_module; /* unknown for a thread's outermost calls */
    int64_t caller_offset;
    int64_t rank;
    wide_int calls;
    wide_int self_ns;
    /* Of the calls that were not inside another call of the same function. So the arcs into a
     * function add up to its total time, however it recurses. */
    wide_int total_ns;
};

#endif
