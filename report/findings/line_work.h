/* The sampled useful work on one of the user's lines, which a fix of that line's calls ends too. */
#ifndef MPIPROF_REPORT_FINDINGS_LINE_WORK_H
#define MPIPROF_REPORT_FINDINGS_LINE_WORK_H

#include "report/findings/diagnosis.h"

/* Whether a sample on the line counts. */
typedef bool sample_test(const struct sample *sample, const void *context);

struct line_work {
    double *ns; /* for each load, summed over its ranks and threads; NULL if there is none */
    double all_ns;
};

/* With no test, all of the line's work counts. A place with no line has none. */
struct line_work line_work_at(const struct diagnosis *diagnosis, const struct source_place *line,
                              sample_test *counts, const void *context);

/* Charges it as `like` says. `threads_of` gives how many of a rank's threads share the work. */
void charge_line_work(struct diagnosis *diagnosis, const struct line_work *work, struct charge like,
                      double (*threads_of)(const struct load *load));

static inline double load_callers(const struct load *load)
{
    return load->callers;
}

#endif
