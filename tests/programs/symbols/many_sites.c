/* Rank 1 reaches a reduction 0.3 s late. Then come 20 barriers: one line, but 20 addresses. */
#include <mpi.h>
#include <unistd.h>

#define MEET MPI_Barrier(MPI_COMM_WORLD);
#define FOUR_TIMES(statement) statement statement statement statement

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        usleep(300000);
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @late
    FOUR_TIMES(FOUR_TIMES(MEET) MEET)
    MPI_Finalize();
    return 0;
}
