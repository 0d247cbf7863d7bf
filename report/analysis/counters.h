/* Counters, summed for the job, each rank and thread, and each named or OpenMP region. */
#ifndef MPIPROF_REPORT_ANALYSIS_COUNTERS_H
#define MPIPROF_REPORT_ANALYSIS_COUNTERS_H

#include "common/sources/counters/rows.h"
#include "report/analysis/named/regions.h"
#include "report/analysis/openmp.h"

enum counted_kind {
    COUNTED_JOB,
    COUNTED_RANK,
    COUNTED_THREAD,
    COUNTED_REGION,
    COUNTED_PARALLEL,
    COUNTED_KIND_COUNT
};

struct counted_scope {
    int64_t kind;
    int64_t rank, thread;               /* unknown where they do not apply */
    const struct named_summary *region; /* which includes those within it */
    struct source_place place;

    struct counter_row *counts[MOST_COUNTERS]; /* sums; NULL for a counter that has no rows here */
    wide_int elapsed_ns; /* on the rank or thread that took longest; may be unknown */
};

static inline wide_int scope_value(const struct counted_scope *scope, size_t counter)
{
    return scope->counts[counter] ? scope->counts[counter]->count : UNKNOWN;
}

static inline bool count_is_scaled(const struct counter_row *count)
{
    return count && count->scaled > 0;
}

struct counter_analysis {
    const char *names[MOST_COUNTERS]; /* sorted */
    size_t name_count;                /* 0 if nothing was counted */
    struct counted_scopes {
        struct counted_scope **items; /* by rank and thread, or the longest first */
        size_t count;
    } scopes[COUNTED_KIND_COUNT];
};

struct counter_analysis counters_analyse(const struct profile *profile,
                                         const struct job_summary *job,
                                         const struct groups *constructs,
                                         const struct region_tree *regions, struct arena *arena);

/* NULL if nothing was counted in it. */
const struct counted_scope *counters_of_region(const struct counter_analysis *counters,
                                               const char *name);

#endif
