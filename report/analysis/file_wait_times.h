/* Divides the time of MPI-IO's collective calls into their transfer and their waiting. */
#ifndef MPIPROF_REPORT_ANALYSIS_FILE_WAIT_TIMES_H
#define MPIPROF_REPORT_ANALYSIS_FILE_WAIT_TIMES_H

#include "report/analysis/transfer_times.h"

/* `others` are the job's other waits. The result is not in order. */
struct waits file_waits_estimate(const struct profile *profile, const struct loads *loads,
                                 const struct waits *others, struct arena *arena);

#endif
