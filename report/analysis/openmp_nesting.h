/* OpenMP constructs under the parallel regions that they ran in. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_NESTING_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_NESTING_H

#include "report/analysis/openmp.h"

/* A construct's share within one region, or outside any. */
struct nested_construct {
    const struct group_key *key;
    struct construct_figures figures;
    size_t depth;
    /* A region that was met before, inside another or inside itself. Its contents are listed only
     * there, and cover all of its executions. */
    bool repeated;
};

/* Each region is followed by its contents, longest first. */
struct nesting {
    struct nested_construct *items;
    size_t count;
};

struct nesting nesting_analyse(const struct profile *profile, struct arena *arena);

#endif
