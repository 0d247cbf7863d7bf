/* A long table saved by column. Its rows are sorted, so most columns repeat a value or count up:
 *
 *     [4, {"name": [[4,"MPI_Send"]], "rank": [[3,0,1],7], "time_ns": [90,85,97,12]}]
 *
 * is a block of four rows. An entry of a column is one value, [COUNT, VALUE] or
 * [COUNT, FIRST, STEP]. A block is an array and not an object, so that a script which expects a row
 * fails, and does not find nulls. */
#ifndef MPIPROF_REPORT_SAVED_PACKED_H
#define MPIPROF_REPORT_SAVED_PACKED_H

#include "common/profile/profile.h"

#include <jansson.h>
#include <stdio.h>

enum { MOST_BLOCK_ROWS = 1024 };

/* Writes the rows from `first` on that fit in a block, and returns how many. 0 when out of memory.
 */
size_t block_write(const struct row_set *set, const struct schema *schema, size_t first,
                   FILE *stream);

struct block_fault {
    const char *column; /* NULL if the block itself is at fault */
    const char *what;   /* "missing"; NULL if there is no fault */
};

/* Adds a block's rows. A lack of memory is noted in the profile. */
struct block_fault block_read(const json_t *value, const struct schema *schema, struct row_set *set,
                              struct profile *profile);

#endif
