/* What calls would have taken had no rank been late. */
#ifndef MPIPROF_REPORT_ANALYSIS_TRANSFER_TIMES_H
#define MPIPROF_REPORT_ANALYSIS_TRANSFER_TIMES_H

#include "report/analysis/mpi_waits.h"

/* Sets each wait_ns to the rest of its row's time. */
void transfer_times_subtract(const struct waits *waits, const struct profile *profile,
                             struct arena *arena);

#endif
