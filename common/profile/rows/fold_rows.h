/* The rows that keep what a sum over the folded ranks would lose. See fold.h. */
#ifndef MPIPROF_PROFILE_FOLD_ROWS_H
#define MPIPROF_PROFILE_FOLD_ROWS_H

#include "common/profile/schema.h"

/* The folded ranks that ran one program on one host. */
struct folded_row {
    const char *host;
    const char *program; /* the command's first word */
    int64_t first_rank;
    int64_t ranks;
    wide_int peak_rss_bytes; /* the sum of their peaks */
};

/* The least and the most that one folded rank has in a column of another table: at one place, or
 * at all places of one name. Of ranks that tie, the lowest is named. */
struct extreme_row {
    const char *table;
    const char *column;
    int64_t by_place; /* 1 or 0 */
    const char *name;
    int64_t line;
    const char *file;
    const char *function;
    const char *module; /* of a place that has no line */
    int64_t offset;
    int64_t ranks; /* that have such rows; the others enter neither figure */
    wide_int min;
    int64_t min_rank;
    wide_int max;
    int64_t max_rank;
};

#endif
