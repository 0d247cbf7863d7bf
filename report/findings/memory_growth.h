/* Resident memory that was still growing when a job ended, or was last seen. */
#ifndef MPIPROF_REPORT_FINDINGS_MEMORY_GROWTH_H
#define MPIPROF_REPORT_FINDINGS_MEMORY_GROWTH_H

#include "report/analysis/analysis.h"
#include "report/findings/finding.h"

/* Of `dead_rank` if that one grows, or else of the rank that grows fastest. False if none does. The
 * finding is still to be finished. */
bool find_memory_growth(const struct analysis *run, int64_t dead_rank, struct finding *finding);

#endif
