/* Finds output to files that comes in bursts, at even intervals. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_OUTPUT_H
#define MPIPROF_REPORT_ANALYSIS_TIME_OUTPUT_H

#include "report/analysis/time/steps.h"

struct periodic_output {
    wide_int count; /* of the bursts; unknown if there is no such output, as is the period */
    wide_int period_ns;
};

/* In the fine bins from `first` up to `end`. */
struct periodic_output periodic_output_find(const struct steps *steps, size_t first, size_t end);

#endif
