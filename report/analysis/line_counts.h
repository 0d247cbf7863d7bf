/* How often each line of code that was built with --coverage ran. */
#ifndef MPIPROF_REPORT_ANALYSIS_LINE_COUNTS_H
#define MPIPROF_REPORT_ANALYSIS_LINE_COUNTS_H

#include "common/sources/coverage/rows.h"
#include "report/analysis/spread.h"

struct line_count {
    struct source_place place; /* only its file and line */
    struct line_count_row sum;
    struct spread over_ranks;           /* of the ranks whose counters were read */
    const struct line_count_row *ranks; /* those that ran the line */
    size_t rank_count;
};

/* Every line that has a counter, the most often run first. */
struct line_counts {
    struct line_count *items;
    size_t count;
    size_t count_run;
};

struct line_counts line_counts_analyse(const struct profile *profile, struct arena *arena);

#endif
