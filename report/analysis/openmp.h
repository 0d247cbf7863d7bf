/* OpenMP constructs, summed by kind and place. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_H

#include "common/sources/openmp/rows.h"
#include "report/analysis/spread.h"

struct construct_figures {
    struct construct_row sum;
    wide_int before_init_ns; /* the part of its time that lies before the measured time */
    bool estimated;          /* its time and work */
};

void construct_figures_add(struct construct_figures *figures, const struct construct_row *row);

/* The time less the waits, the start-up and the shut-down. */
wide_int construct_body_ns(const struct construct_figures *figures);
wide_int construct_entry_wait_ns(const struct construct_figures *figures);

bool construct_is_region(const char *kind);

struct construct_thread {
    int64_t rank;
    int64_t thread;
    struct construct_figures figures;
};

struct construct_summary {
    const struct group_key *key; /* its name is the kind */
    struct construct_figures total;
    wide_int wait_in_run_ns;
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
