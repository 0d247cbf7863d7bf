/* Sets the analysis of one rank or thread beside that of its job. */
#ifndef MPIPROF_REPORT_ANALYSIS_PART_H
#define MPIPROF_REPORT_ANALYSIS_PART_H

#include "report/analysis/analysis.h"

/* `part` is the analysis of selection_copy()'s profile, and gets the comparison. `whole` must
 * outlive it. False when out of memory. */
bool comparison_make(struct analysis *part, const struct analysis *whole,
                     struct selection selection);

#endif
