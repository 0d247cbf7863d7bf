/* A profile's samples, each with its call path. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLE_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_SAMPLE_H

#include "report/analysis/samples/code.h"

#include <string.h>

/* Adds every figure. */
void sample_figures_add(struct sample_figures *sum, struct sample_figures part);

/* Most time first, then most events. */
int sample_figures_order(const struct sample_figures *a, const struct sample_figures *b);

struct sample {
    const struct sample_row *row;
    enum sample_state state;
    const struct call_path *path; /* outside useful work, it ends in a wait */
    bool is_off_cpu;
};

static inline struct sample_figures sample_figures_of(const struct sample *sample)
{
    struct sample_figures figures;
    memcpy(&figures, (const char *)sample->row + offsetof(struct sample_row, samples),
           sizeof figures);
    return figures;
}

/* By rank and thread. */
struct samples {
    struct sample *items;
    size_t count;
};

/* Empty if the arena runs out of memory. */
struct samples samples_gather(struct code *code, bool whole_stacks, struct arena *arena);

/* Those, and entries for the time asleep and waiting for a core outside MPI and OpenMP. */
struct samples samples_with_time_off_cpu(struct samples on_cpu, struct code *code,
                                         bool whole_stacks, struct arena *arena);

#endif
