/* The times of one profile that can be set beside another's. Those of a merged profile are the mean
 * of its runs. */
#ifndef MPIPROF_REPORT_COMPARE_COSTS_H
#define MPIPROF_REPORT_COMPARE_COSTS_H

#include "report/analysis/analysis.h"

enum cost_kind { COST_FUNCTION, COST_MPI_SITE, COST_OPENMP_WAIT, COST_KIND_COUNT };

/* The kinds exclude each other, so the costs' sum is at most the thread time. */
struct cost {
    enum cost_kind kind;
    const char *name;          /* of the MPI function or construct; NULL for a function */
    struct source_place place; /* a function has a file and no line */
    wide_int time_ns;
    wide_int calls;   /* unknown for a function */
    wide_int bytes;   /* of an MPI site */
    wide_int samples; /* of a function, in all runs */
    bool estimated;
};

struct run {
    const char *name; /* the profile's path */
    const struct analysis *analysis;
    wide_int wall_ns;
    wide_int threads; /* of all ranks, without helpers that did little */
    struct time_split time;
    bool measured[COST_KIND_COUNT]; /* otherwise a cost's absence says nothing */
    struct cost *costs;             /* by site, then line */
    size_t cost_count;
};

struct run run_of(const struct analysis *analysis, const char *name, struct arena *arena);

/* Whether the job reached its end on every rank, so that its wall time is that of the whole. */
bool run_is_whole(const struct run *run);

/* Equal for costs that differ only in their line, their offset or their file's folder. */
int cost_site_order(const struct cost *a, const struct cost *b);

/* As JSON spells it. */
const char *cost_kind_name(enum cost_kind kind);

#endif
