/* OpenMP tasks, summed by the place that creates them. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_TASKS_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_TASKS_H

#include "common/sources/openmp/rows.h"
#include "report/analysis/groups.h"

struct task_summary {
    const struct group_key *key;
    struct task_row sum;
    wide_int count;
    wide_int not_run;
    wide_int run_ns;
    wide_int mean_run_ns; /* unknown if no task ran */
    int64_t threads;      /* that ran any, over all ranks */
    wide_int creation_ns; /* of all of them; unknown if no creation was timed */
    bool creation_estimated;
};

/* Longest first. */
struct task_summaries {
    struct task_summary *items;
    size_t count;
};

struct task_summaries tasks_analyse(const struct profile *profile, struct arena *arena);

#endif
