/* A function that ends in an MPI call, in another unit than its caller. */
#include <mpi.h>

int total_elsewhere(int *value)
{
    return MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* @total */
}
