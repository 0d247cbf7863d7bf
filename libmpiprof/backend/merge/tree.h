/* Merges the ranks' profiles up a binomial tree, in log P rounds. It uses no threads, signals or
 * loader calls, so that it also runs under an MPI simulator. */
#ifndef MPIPROF_BACKEND_MERGE_TREE_H
#define MPIPROF_BACKEND_MERGE_TREE_H

#include "common/profile/profile.h"
#include "libmpiprof/backend/abi.h"

/* Collective over a private communicator that returns its errors. Rank 0 ends with the job's
 * profile, normalized. Ranks whose part is lost on the way are missing from it. */
void tree_merge(struct profile *profile, MPI_Comm comm);

#endif
