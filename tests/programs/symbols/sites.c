/* MPI calls in main, in an inlined function and in a private one. */
#include <mpi.h>

static inline __attribute__((always_inline)) void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); // @inlined
}

__attribute__((noinline)) static int share(int root)
{
    int value = 1;
    MPI_Bcast(&value, 1, MPI_INT, root, MPI_COMM_WORLD); // @private
    return value;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    meet();
    int sum = share(0);
    meet();
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @main
    MPI_Finalize();
    return 0;
}
