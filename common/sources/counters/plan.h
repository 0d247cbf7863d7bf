/* The counters that were asked for, and whether the kernel or PAPI serves each. */
#ifndef MPIPROF_SOURCES_COUNTERS_PLAN_H
#define MPIPROF_SOURCES_COUNTERS_PLAN_H

#include "common/core/kernel/kernel_events.h"
#include "common/sources/counters/papi.h"

#include <stdatomic.h>

/* Each mask has a bit for each counter. */
struct counter_plan {
    size_t count;
    struct counter_record *records[MOST_COUNTERS];
    const struct kernel_event *kernel_events[MOST_COUNTERS]; /* NULL if it is not the kernel's */
    struct papi_event papi_events[MOST_COUNTERS];
    const struct papi_plugin *papi;
    uint32_t by_papi;
    uint32_t process_wide; /* only thread 0 counts these */
    _Atomic uint32_t have_problem;
    _Atomic uint32_t have_moved;
};

extern struct counter_plan counter_plan;

/* Takes names between commas or spaces, and warns of each that cannot be counted. */
void plan_make(const char *list);

/* The counter's number, in any letter case; MOST_COUNTERS if it was not asked for. */
size_t plan_find(const char *name);

/* Keeps the first of each counter's problems for the report. */
void plan_note_problem(size_t counter, const char *problem);

/* Says that none of a counter's counts can be trusted. */
void plan_make_void(size_t counter, const char *problem);

#endif
