/* What the plug-in that reads the counters of --coverage offers. */
#ifndef MPIPROF_SOURCES_COVERAGE_PLUGIN_H
#define MPIPROF_SOURCES_COVERAGE_PLUGIN_H

#include "common/profile/profile.h"

#define COVERAGE_PLUGIN "coverage"
#define COVERAGE_SYMBOL "mpiprof_coverage"
#define COVERAGE_SOURCE "coverage"

/* The program's counters, and the files that it will add them to, are left as they are. */
struct coverage_plugin {
    void (*stop_or_start)(void);
    void (*reset)(void);
    /* Adds the profiled counts, as rank 0's, their modules and a source row. Only once. */
    void (*read)(struct profile *counts);
};

#endif
