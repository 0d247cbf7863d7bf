/* The launcher's key-value store, in which each profiled rank puts a key during MPI_Init.
 *
 * The key travels with the MPI's own first keys. So when MPI_Init returns, every rank gets the same
 * answer about every other, and no answer can change. The store is the job's own, and ends with it.
 */
#ifndef MPIPROF_BACKEND_MERGE_STORE_H
#define MPIPROF_BACKEND_MERGE_STORE_H

#include <stdbool.h>

struct store {
    /* Called before and after the MPI's init. The second returns whether the key was put. */
    void (*before_init)(void);
    bool (*after_init)(void);
    /* Only if it was, and before the program goes on. */
    bool (*has_key_of)(int rank);
};

extern const struct store pmix_store;

/* PMI-1 and PMI-2 over the socket PMI_FD, as Hydra and `srun --mpi=pmi2` serve them. */
extern const struct store pmi_store;

/* The launcher's barrier, for a job in which every rank has put its key in that store. `meanwhile`,
 * unless NULL, is called every millisecond. Returns whether it was held: only PMI-1 has one. */
bool pmi_store_barrier(void (*meanwhile)(void));

#endif
