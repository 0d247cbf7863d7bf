/* The times of one rank or thread beside the job's mean. */
#ifndef MPIPROF_REPORT_ANALYSIS_COMPARISON_H
#define MPIPROF_REPORT_ANALYSIS_COMPARISON_H

#include "report/analysis/groups.h"
#include "report/analysis/job.h"
#include "report/analysis/samples/code.h"
#include "report/analysis/selection.h"

struct compared_time {
    struct group_key key;
    const struct code_function *function; /* in a list of functions */
    wide_int time_ns;
    wide_int mean_ns; /* of as many average ranks or threads as were selected */
};

/* All that either side has. The largest, on either side, come first. */
struct compared_times {
    struct compared_time *items;
    size_t count;
};

struct analysis;

struct comparison {
    const struct analysis *whole; /* NULL in the analysis of a whole job */
    struct selection selection;
    struct time_split mean;
    struct compared_times functions; /* self time; empty if the selection has no samples */
    struct compared_times sites;     /* of MPI */
    struct compared_times waits;     /* at OpenMP constructs */
};

#endif
