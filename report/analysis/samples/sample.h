/* A profile's samples, each with its call path. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLE_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLE_H

#include "report/analysis/samples/code.h"

struct sample_figures {
    wide_int samples;
    wide_int time_ns; /* of CPU time */
    wide_int event_samples;
    wide_int events;
};

void sample_figures_add(struct sample_figures *sum, struct sample_figures part);

/* Most time first, then most events. */
int sample_figures_order(const struct sample_figures *a, const struct sample_figures *b);

struct sample {
    const struct sample_row *row;
    enum sample_state state;
    const struct call_path *path; /* outside useful work, it ends in a wait */
};

static inline struct sample_figures sample_figures_of(const struct sample *sample)
{
    const struct sample_row *row = sample->row;
    return (struct sample_figures){row->samples, row->time_ns, row->event_samples, row->events};
}

/* By rank and thread. */
struct samples {
    struct sample *items;
    size_t count;
};

/* Empty if the arena runs out of memory. */
struct samples samples_gather(struct code *code, struct arena *arena);

#endif
