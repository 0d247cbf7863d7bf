/* Another PMPI tool. It counts barriers and, unless built with ONLY_BARRIER, sums them at the end
 * through MPI calls of its own. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

#ifndef ONLY_BARRIER
int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}

int MPI_Finalize(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &barriers, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("tool saw %d barriers\n", barriers);
    return PMPI_Finalize();
}
#endif
