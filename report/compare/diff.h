/* What changed from one run to another. */
#ifndef MPIPROF_REPORT_COMPARE_DIFF_H
#define MPIPROF_REPORT_COMPARE_DIFF_H

#include "report/compare/finding_changes.h"

struct change {
    const struct cost *before, *after; /* one may be NULL: it never ran there */
    wide_int amount;                   /* negative for a fall */
    bool within_noise;                 /* of sampling */
};

struct diff {
    struct run before, after;
    /* Those of the main sets together, then each other set's; the largest first, up or down. */
    struct change *changes;
    size_t change_count;
    struct finding_changes findings;
    bool within_noise; /* the change in wall time */
};

/* Leaves out the kinds of cost that either run did not measure. */
struct diff diff_of(struct run before, struct run after, struct arena *arena);

static inline const struct cost *change_latest(const struct change *change)
{
    return change->after ? change->after : change->before;
}

#endif
