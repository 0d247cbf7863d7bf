/* OpenMP tasks, summed by the place that creates them. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_TASKS_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_TASKS_H

#include "report/analysis/groups.h"

struct task_summary {
    const struct group_key *key;
    int64_t count;
    int64_t not_run;
    int64_t run_ns;
    int64_t least_run_ns; /* these three are unknown if no task ran */
    int64_t mean_run_ns;
    int64_t most_run_ns;
    int64_t threads;     /* that ran any, over all ranks */
    int64_t creation_ns; /* of all of them; unknown if no creation was timed */
    bool creation_estimated;
    int64_t undeferred;
    int64_t untied;
    int64_t detached;
    int64_t dependences;
};

/* Longest first. */
struct task_summaries {
    struct task_summary *items;
    size_t count;
};

struct task_summaries tasks_analyse(const struct profile *profile, struct arena *arena);

#endif
