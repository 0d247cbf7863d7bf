/* Blocks before MPI starts, inside MPI and in a parallel region. With an argument, it is killed. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

enum { MB = 1000000 };

void *volatile kept;

int main(int argc, char **argv)
{
    kept = malloc(4UL * MB); // @early
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *window;
    MPI_Alloc_mem((rank + 1L) * 10 * MB, MPI_INFO_NULL, &window); // @alloc_mem
#pragma omp parallel num_threads(2)
    kept = malloc(MB); // @parallel
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1)
        raise(SIGKILL);
    MPI_Free_mem(window);
    MPI_Finalize();
    return 0;
}
