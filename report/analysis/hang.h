/* Where each rank of an incomplete job was, and whom it waited for. */
#ifndef MPIPROF_REPORT_ANALYSIS_HANG_H
#define MPIPROF_REPORT_ANALYSIS_HANG_H

#include "report/analysis/cycles.h"
#include "report/analysis/job.h"

struct hang_analysis hang_analyse(const struct profile *profile, const struct job_summary *job,
                                  struct arena *arena);

#endif
