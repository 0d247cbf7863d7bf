/* What a profile's extreme rows say of the folded ranks' shares in one row of a report. */
#ifndef MPIPROF_REPORT_ANALYSIS_FOLDED_LIMITS_H
#define MPIPROF_REPORT_ANALYSIS_FOLDED_LIMITS_H

#include "report/analysis/groups.h"

struct limit {
    int64_t value;
    /* Extremes are kept by address, and a source line may have several. Their sum is then some
     * rank's figure only if one rank sets them all. */
    bool reached;
    int64_t rank; /* if reached; unknown for the ranks that have no row */
};

/* No folded rank lies outside these. */
struct limits {
    struct limit min, max;
};

/* Of the number at `field_offset`, as for spread_of_group(). */
struct limits folded_limits(const struct profile *profile, const struct group *group,
                            size_t field_offset);

#endif
