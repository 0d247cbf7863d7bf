/* The user's lines that led to a stretch's sites and sleeps. These have no bins. But each line's
 * time in the run bounds its time in a stretch, and samples show which calls were under way. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_CALLERS_H
#define MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_CALLERS_H

#include "report/analysis/analysis.h"

/* Gives each line the least time that it can have had, and the remainder to an unknown stack.
 * `part` has its sites, which are of `span`. It is normalized, and stays so. */
void stretch_add_callers(struct profile *part, const struct analysis *run, struct span span);

#endif
