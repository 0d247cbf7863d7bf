/* Finds the moments at which a job's threads begin to spend their time in another way, and keep to
 * it. What comes back again and again is no change. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_CHANGES_H
#define MPIPROF_REPORT_ANALYSIS_TIME_CHANGES_H

#include "report/analysis/time/spans.h"

/* Marks the edges at which that happens, `least_bins` apart or more. */
void changes_mark(bool is_change[MOST_BINS + 1], const struct timeline *timeline,
                  const struct job_summary *job, size_t least_bins, struct arena *arena);

#endif
