/* The findings that went, came or stayed from one run to another. */
#ifndef MPIPROF_REPORT_COMPARE_FINDING_CHANGES_H
#define MPIPROF_REPORT_COMPARE_FINDING_CHANGES_H

#include "report/compare/costs.h"
#include "report/findings/finding.h"

enum finding_fate {
    FINDING_GONE,
    FINDING_NEW,
    FINDING_SMALLER,
    FINDING_LARGER,
    FINDING_SAME,
    FINDING_UNKNOWN, /* the other run could not have shown it */
    FINDING_FATE_COUNT
};

/* The times are of one run, also in a sum of runs. */
struct finding_side {
    const struct finding *finding; /* NULL if the run lacks it */
    wide_int cost_ns, gain_ns;
};

struct finding_change {
    struct finding_side before, after;
    enum finding_fate fate;
    bool within_noise; /* it went or came, but is so small that it may do so in any run */
    double size_ns;    /* of the change in the mean thread's loss */
};

/* The sure changes come first, and the largest of those. */
struct finding_changes {
    struct finding_change *items;
    size_t count;
};

struct finding_changes finding_changes_of(const struct run *before, const struct run *after,
                                          struct arena *arena);

static inline const struct finding *finding_change_latest(const struct finding_change *change)
{
    return change->after.finding ? change->after.finding : change->before.finding;
}

#endif
