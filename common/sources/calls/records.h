/* The record of one thread's calls of an instrumented function by another. */
#ifndef MPIPROF_SOURCES_CALLS_RECORDS_H
#define MPIPROF_SOURCES_CALLS_RECORDS_H

#include "common/profile/records.h"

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

/* Any thread may call it. */
uint64_t stopwatch_ticks(const struct stopwatch *watch, uint64_t now_ticks);

#endif
