/* Has a line for each kind of figure. */
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

OWN_FRAME static void relax(int rank)
{
    BURN(rank == 0 ? 0.2 : 0.1); /* @hot */
}

OWN_FRAME static void copy(void)
{
    static char from[1 << 22], to[sizeof from];
    void *(*volatile copier)(void *, const void *, size_t) = memcpy;
    for (double end = cpu_seconds() + 0.05; cpu_seconds() < end;)
        copier(to, from, sizeof from); /* @memcpy */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    relax(rank); /* @caller */
    copy();
    for (int step = 0; step < 7 + rank; step++)
        MPI_Barrier(MPI_COMM_SELF); /* @mpi */
#pragma omp parallel num_threads(2) /* @region */
    if (omp_get_thread_num() == 0)
        usleep(50000);
    if (rank > 5)
        relax(rank); /* @never */
    MPI_Finalize();
    return 0;
}
