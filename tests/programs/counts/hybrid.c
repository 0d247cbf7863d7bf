/* Rank R takes 100,000 * (R + 1) steps, shared among its threads. */
#include <mpi.h>

static __attribute__((noinline)) long step(long number)
{
    return number % 3; /* @step */
}

int main(int argc, char **argv)
{
    int rank;
    long sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for reduction(+ : sum) num_threads(3) /* @parallel */
    for (long number = 0; number < 100000L * (rank + 1); number++)
        sum += step(number);
    if (rank == 1)
        sum += step(argc); /* @rank1 */
    if (sum < 0)
        MPI_Abort(MPI_COMM_WORLD, 1); /* @never */
    MPI_Barrier(MPI_COMM_WORLD);      /* @barrier */
    MPI_Finalize();
    return 0;
}
