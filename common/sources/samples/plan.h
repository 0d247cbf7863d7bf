/* What will raise the sample signal, from the settings and from what the kernel allows. */
#ifndef MPIPROF_SOURCES_SAMPLES_PLAN_H
#define MPIPROF_SOURCES_SAMPLES_PLAN_H

#include "common/core/kernel/kernel_events.h"
#include "common/sources/samples/rows.h"

enum { USUAL_TICK_NS = 4000000 };

struct sample_plan {
    uint64_t period_ns; /* at first */
    bool slows_down;
    uint64_t tick_ns;
    bool has_timer;                   /* CPU timers are safe */
    const struct kernel_event *clock; /* NULL if perf's cannot be had */
    bool needs_clock;                 /* timers are unsafe, or too slow for the rate */
    const struct kernel_event *event; /* NULL if only time is sampled */
    uint64_t event_period;
};

extern struct sample_plan sample_plan __attribute__((visibility("hidden")));

/* Fills that in. Returns NULL, or why there is no safe way to sample. Anything less that cannot be
 * had gets a note, and a warning if it was asked for. */
const char *sample_plan_make(void);

/* For a thread that has been sampled for that much CPU time. */
uint64_t sample_plan_period_ns(uint64_t sampled_ns);

void sample_plan_describe(struct sampling_record *record);

#endif
