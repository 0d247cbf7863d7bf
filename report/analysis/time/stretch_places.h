/* Turns a stretch's coarse bins into the rows of sites, constructs, samples and regions. The whole
 * run adds only what holds at any time, such as the region that a construct lies in. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_PLACES_H
#define MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_PLACES_H

#include "report/analysis/analysis.h"

/* Of the row that sums what the bins had no room for. */
#define REST_NAME "(rest)"

/* `part` has its bins and is normalized, and stays so. */
void stretch_add_places(struct profile *part, const struct analysis *run);

/* The part of a region's path that its workers did not begin, anywhere in the run. */
int64_t served_by_workers(const struct profile *run, int64_t region);

/* Sets the named regions of a stretch's analysis. Of their states, only useful work and MPI are
 * known. */
void stretch_analyse_regions(struct analysis *analysis);

#endif
