/* The rows of exact calls, from code that was built with -finstrument-functions. */
#ifndef MPIPROF_SOURCES_CALLS_ROWS_H
#define MPIPROF_SOURCES_CALLS_ROWS_H

#include "common/profile/records.h"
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

/* The record of one thread's calls of an instrumented function by another. */

/* Says by itself whether it is running, so that calls which never return still have their time. */
struct stopwatch {
    uint64_t ticks;
    uint64_t since_ticks; /* 0 while it is stopped */
};

struct call_arc_record {
    struct place callee;
    struct place caller;
    uint64_t calls;
    struct stopwatch self;
    struct stopwatch total;
    struct {
        uint64_t calls, self_ticks, total_ticks;
    } at_reset;
};

/* Any thread may call it. It reads in the opposite order to the owner's stores, so that a call
 * which just ends is not added twice. */
static inline uint64_t stopwatch_ticks(const struct stopwatch *watch, uint64_t now_ticks)
{
    uint64_t ticks = __atomic_load_n(&watch->ticks, __ATOMIC_ACQUIRE);
    uint64_t since_ticks = __atomic_load_n(&watch->since_ticks, __ATOMIC_RELAXED);
    return ticks + (since_ticks ? excess_u64(now_ticks, since_ticks) : 0);
}

#endif
