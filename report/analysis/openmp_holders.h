/* Where contended locks and critical sections were held while threads waited for them. */
#ifndef MPIPROF_REPORT_ANALYSIS_OPENMP_HOLDERS_H
#define MPIPROF_REPORT_ANALYSIS_OPENMP_HOLDERS_H

#include "report/analysis/groups.h"

struct holder_summary {
    const struct group_key *key; /* of the construct that waited */
    struct source_place held_at;
    wide_int wait_ns; /* an estimate */
};

/* Longest first. */
struct holder_summaries {
    struct holder_summary *items;
    size_t count;
};

struct holder_summaries holders_analyse(const struct profile *profile, struct arena *arena);

#endif
