/* A library for habits.c. Built twice, it has the same layout and two different lines. */
#include <mpi.h>

static volatile int calls;

void synchronise(void)
{
#if FIRST
    MPI_Barrier(MPI_COMM_WORLD); /* @first */
#else
    MPI_Barrier(MPI_COMM_WORLD); /* @second */
#endif
    calls = calls + 1;
}
