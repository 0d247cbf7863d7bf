/* Finds where the same steps begin to take longer. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_SLOWDOWN_H
#define MPIPROF_REPORT_ANALYSIS_TIME_SLOWDOWN_H

#include "report/analysis/samples/code.h"
#include "report/analysis/time/steps.h"

struct slowdown {
    struct span span;     /* empty if there is none */
    double factor;        /* on the wall clock */
    bool factor_is_least; /* the one bin of earlier steps may hold more than those */
    bool has_more_work;

    /* In coarse bins: steps at the old pace, and all the slow ones. Anything that the second has
     * beyond `scale` times the first is extra. */
    struct span before, during;
    double scale;

    /* A call that the steps make, and the time from one to the next. */
    enum step_source source;
    const struct step_site *site;
    double period_before_ns, period_ns;

    /* Where those figures come from. The slow bins leave out the ones that hold a change. */
    const struct steps *steps;
    struct bin_range before_bins, slow_bins, during_bins;
};

/* The one that costs most. */
struct slowdown slowdown_find(const struct steps *steps, const struct job_summary *job,
                              const struct code *code, struct arena *arena);

/* The part of it that lies in some coarse bins, still beside the steps before it began. */
struct slowdown slowdown_within(struct slowdown whole, struct span span);

#endif
