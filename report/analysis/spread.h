/* How a figure differs between ranks. */
#ifndef MPIPROF_REPORT_ANALYSIS_SPREAD_H
#define MPIPROF_REPORT_ANALYSIS_SPREAD_H

#include "common/profile/folding/fold.h"
#include "report/analysis/groups.h"

/* A zeroed structure covers no ranks. Of ranks that tie, the lowest is named. */
struct spread {
    wide_int min, max;
    int64_t min_rank, max_rank; /* unknown for a 0 that only folded ranks have */
    wide_int sum;
    wide_int ranks;
    /* The figure is the named rank's, but a folded rank may lie beyond it. */
    bool min_is_bound, max_is_bound;
};

/* Adds one listed rank. Leaves out a rank whose value is unknown. */
void spread_add(struct spread *spread, int64_t rank, wide_int value);

/* The same for any rank of the profile. OTHER_RANKS comes last, and turns min and max to bounds. */
void spread_add_rank(struct spread *spread, const struct profile *profile, int64_t rank,
                     wide_int value);

/* The same for one of enum outlier_figure, whose extremes are always among the listed ranks. */
void spread_add_rank_figure(struct spread *spread, const struct rank_row *rank, wide_int value);

/* Unknown if the spread covers no ranks. */
wide_int spread_mean(const struct spread *spread);

/* Of a column of the group's rows, summed over each rank's threads. A rank of the profile that has
 * no row in the group counts as 0. */
struct spread spread_of_group(const struct group *group, column_set one_column);

#endif
