/* Named regions, summed by name. Each includes the regions within it, and counts a recursion once.
 */
#ifndef MPIPROF_REPORT_ANALYSIS_NAMED_REGIONS_H
#define MPIPROF_REPORT_ANALYSIS_NAMED_REGIONS_H

#include "report/analysis/named/summary.h"

struct named_regions {
    struct region_tree tree;
    struct named_summary **items; /* the longest first */
    size_t count;
};

struct named_regions named_regions_analyse(const struct profile *profile, const struct code *code,
                                           struct arena *arena);

#endif
