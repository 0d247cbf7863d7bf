/* The phases of a run, from its bins. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_PHASES_H
#define MPIPROF_REPORT_ANALYSIS_TIME_PHASES_H

#include "report/analysis/time/output.h"
#include "report/analysis/time/slowdown.h"

enum phase_kind {
    PHASE_STARTUP,
    PHASE_STEADY,
    PHASE_PERIODIC_OUTPUT,
    PHASE_SLOWDOWN,
    PHASE_PAUSE,
    PHASE_ENDING,
    PHASE_KIND_COUNT
};

struct phase_names {
    const char *name, *label;
};
extern const struct phase_names phase_names[PHASE_KIND_COUNT];

struct phase {
    enum phase_kind kind;
    struct span span;
    struct timeline_bin sum;
    struct periodic_output output;
    const struct code_function *hottest; /* the user's, or an entry; NULL if unknown */
};

/* In order, with no time between them. There are none without a timeline. */
struct phases {
    struct phase *items;
    size_t count;
    struct slowdown slowdown;
    int64_t pace_bin_ns;           /* 0 if the job repeats no calls */
    double pace[MOST_COARSE_BINS]; /* of those calls, from the job's start; at most 1 */
};

struct phases phases_find(const struct timeline *timeline, const struct job_summary *job,
                          const struct code *code, struct arena *arena);

#endif
