/* Merges a constructed job under SimGrid's SMPI. The arguments are THREADS SITES. */
#include "tests/programs/scale/plain_abi.h"

#include "libmpiprof/backend/merge/tree.h"
#include "tests/programs/scale/driver.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    driver_start(ranks, argv + 1);
    struct profile profile;
    driver_take_profile(&profile, rank);
    tree_merge_job(&profile, driver_detail_ranks(), driver_locate, MPI_COMM_WORLD);
    int status = rank == 0 ? driver_report(&profile) : EXIT_SUCCESS;
    profile_release(&profile);
    MPI_Finalize();
    return status;
}
