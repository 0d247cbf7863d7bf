/* The hot lines of each OpenMP parallel region. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_REGIONS_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_REGIONS_H

#include "report/analysis/samples/hotspots.h"

/* A sample counts in its innermost region only. */
struct hot_region {
    struct source_place place;
    struct sample_figures useful;
    struct hotspots lines; /* by caller */
    struct samples samples;
};

/* Most useful time first. */
struct hot_regions {
    struct hot_region **items;
    size_t count;
};

struct hot_regions hot_regions_analyse(const struct hot_input *input, struct arena *arena);

#endif
