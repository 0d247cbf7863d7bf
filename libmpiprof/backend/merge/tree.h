/* Merges the ranks' profiles up a binomial tree, in log P rounds. It uses no threads, signals or
 * loader calls, so that it also runs under an MPI simulator. */
#ifndef MPIPROF_BACKEND_MERGE_TREE_H
#define MPIPROF_BACKEND_MERGE_TREE_H

#include "common/profile/outliers.h"
#include "libmpiprof/backend/abi.h"

/* Collective over a private communicator that returns its errors. Rank 0 ends with the job's
 * profile, normalized, and folded if the job has more ranks than its own `detail_ranks`. Ranks
 * whose part is lost on the way are missing from it. */
void tree_merge_job(struct profile *profile, int64_t detail_ranks, MPI_Comm comm);

/* Its two passes up the tree. A rank waits only for higher ones, so that a test can run the ranks
 * one after another. */
void tree_merge_outliers(struct outliers *outliers, MPI_Comm comm);
void tree_merge(struct profile *profile, MPI_Comm comm);

#endif
