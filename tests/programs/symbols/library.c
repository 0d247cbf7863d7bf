/* A shared library that calls MPI, and says where it was loaded. */
#include <mpi.h>
#include <stdio.h>

void library_meet(void);

void library_meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); // @barrier
    printf("%p\n", (void *)library_meet);
}
