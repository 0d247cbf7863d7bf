/* A library that replaces an MPI function in a table of its own as it is loaded. */
#include <mpi.h>
#include <stdio.h>

int (*barrier)(MPI_Comm) = MPI_Barrier;

static int no_barrier(MPI_Comm comm)
{
    (void)comm;
    return puts("replaced");
}

__attribute__((constructor)) static void replace(void)
{
    barrier = no_barrier;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
