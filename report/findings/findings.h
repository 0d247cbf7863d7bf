/* Why the job is slow, who caused it, and what a fix would save. docs/findings.md has the rules. */
#ifndef MPIPROF_REPORT_FINDINGS_FINDINGS_H
#define MPIPROF_REPORT_FINDINGS_FINDINGS_H

#include "report/analysis/place.h"
#include "report/base/arena.h"

struct analysis;

struct finding {
    const char *kind;
    const char *title;
    const char *severity; /* "high", "medium", "low", or "note" if the cost is unknown */
    wide_int cost_ns;     /* thread time lost, which no other finding has */
    wide_int gain_ns;     /* the predicted fall in wall time, if this alone were fixed */
    struct source_place place;
    int64_t cause_rank;
    int64_t cause_thread;
    struct source_place cause_place;
    char text[768]; /* printable ASCII */
};

/* The costliest first. */
struct findings {
    struct finding *items;
    size_t count;
    const char *withheld; /* why some or all were not looked for, as a sentence; or NULL */
};

/* A finding costs at least this much of all thread time, and of any run. */
enum { LEAST_FINDING_PERCENT = 3, LEAST_FINDING_NS = 5 * 1000 * 1000 };

/* All the rest of the analysis must be complete. */
struct findings findings_analyse(const struct analysis *analysis, struct arena *arena);

#endif
