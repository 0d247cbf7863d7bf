/* Tells every profiled rank which ranks are profiled, from a test of one rank at a time.
 *
 * The ranks count themselves up a binomial tree, in which the lowest profiled rank of each block
 * stands for the block. If all are profiled, a rank tests at most log P + 1 others. Like tree.h,
 * this also runs under an MPI simulator. */
#ifndef MPIPROF_BACKEND_MERGE_MEMBERS_H
#define MPIPROF_BACKEND_MERGE_MEMBERS_H

#include "libmpiprof/backend/abi.h"

#include <stdbool.h>

enum { MEMBERS_TAG = 32749 };

/* Returns their number, or 0 on failure. If that is not all, `*members` is their list, in order, to
 * be freed; else it is NULL.
 *
 * The profiled ranks, and only they, call it before the program's first call on `world`. Each
 * receives all that is sent to it, by source, so no message is left for the program or taken from
 * it. `is_profiled` must give every rank the same answers. */
int members_find(bool (*is_profiled)(int rank), MPI_Comm world, int **members);

#endif
