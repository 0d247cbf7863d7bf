/* The rows of exact counts, from code that was built to count, and of the files that lines are in.
 */
#ifndef MPIPROF_PROFILE_COUNT_ROWS_H
#define MPIPROF_PROFILE_COUNT_ROWS_H

#include "common/profile/schema.h"

/* The calls of one function by another, on all of a rank's threads. A function's place is its first
 * byte. */
struct call_arc_row {
    const char *module;
    int64_t offset;
    const char *caller_module; /* unknown for a thread's outermost calls */
    int64_t caller_offset;
    int64_t rank;
    wide_int calls;
    wide_int self_ns;
    /* Of the calls that were not inside another call of the same function. So the arcs into a
     * function add up to its total time, however it recurses. */
    wide_int total_ns;
};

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

/* Added by the report: a file that holds lines of a module, as it was then. A module with no build
 * ID has a row for its own file too. */
struct source_file_row {
    const char *file;
    const char *module;
    int64_t checksum; /* unknown if the file could not be read */
    int64_t newer;    /* 1 if it was written after the module was */
};

extern const struct schema call_arcs_schema, counted_lines_schema, line_counts_schema,
    source_files_schema;

#endif
