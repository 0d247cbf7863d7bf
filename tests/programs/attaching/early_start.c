/* A library that starts MPI as it is loaded. */
#include <mpi.h>
#include <stddef.h>

__attribute__((constructor)) static void start(void)
{
    MPI_Init(NULL, NULL);
}

int main(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
