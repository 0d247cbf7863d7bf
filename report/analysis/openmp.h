/* OpenMP constructs, summed by kind and place. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_H

#include "report/analysis/spread.h"

struct construct_figures {
    int64_t count;
    int64_t time_ns;
    int64_t work_ns;
    int64_t wait_ns;
};

struct construct_thread {
    int64_t rank;
    int64_t thread;
    struct construct_figures figures;
};

struct construct_summary {
    const struct group_key *key; /* its name is the kind */
    struct construct_figures total;
    struct spread time;
    struct construct_thread *threads; /* those that took part, by rank and thread; at least one */
    size_t thread_count;
};

/* Longest first. */
struct construct_summaries {
    struct construct_summary *items;
    size_t count;
};

struct construct_summaries constructs_analyse(const struct profile *profile, struct arena *arena);

#endif
