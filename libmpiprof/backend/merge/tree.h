/* Merges the ranks' profiles up a binomial tree, in log P rounds. It uses no threads, signals or
 * loader calls, so that it also runs under an MPI simulator. Each function is collective over a
 * private communicator that returns its errors. */
#ifndef MPIPROF_BACKEND_MERGE_TREE_H
#define MPIPROF_BACKEND_MERGE_TREE_H

#include "common/profile/folding/outliers.h"
#include "libmpiprof/backend/abi.h"

/* Rank 0 ends with the job's profile, normalized. Ranks whose part is lost on the way are missing
 * from it. The job is folded if it has more ranks than rank 0's `detail_ranks`; rank 0 then first
 * calls `locate`, which adds a location row for each place. */
void tree_merge_job(struct profile *profile, uint64_t detail_ranks,
                    void (*locate)(struct profile *), MPI_Comm comm);

/* Its steps. On the way up a rank waits only for higher ones, so a test can run them in turn. */
void tree_merge_outliers(struct outliers *outliers, MPI_Comm comm);
void tree_merge(struct profile *profile, MPI_Comm comm);
/* Adds rank 0's rows to every other rank's, or marks that as out of memory. */
void tree_broadcast(struct profile *profile, MPI_Comm comm);

#endif
