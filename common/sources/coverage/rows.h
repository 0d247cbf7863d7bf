/* The rows of line counts, from code that was built with --coverage. */
#ifndef MPIPROF_SOURCES_COVERAGE_ROWS_H
#define MPIPROF_SOURCES_COVERAGE_ROWS_H

#include "common/profile/schema.h"

/* A line that has a counter, whether or not it ran. */
struct counted_line_row {
    const char *file;
    int64_t line;
    const char *module;
};

/* A counted line that ran on a rank. */
struct line_count_row {
    const char *file;
    int64_t line;
    int64_t rank;
    wide_int count; /* unknown if racing threads made the counters contradict each other */
};

#endif
