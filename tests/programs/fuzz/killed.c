/* Leaves state files with records of many kinds: rank 1 is killed while rank 0 waits for it. With
 * an argument, the job ends well. */
#include "tests/programs/mpi/check.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static void compute(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 100;)
        ;
}

int main(int argc, char **argv)
{
    int provided, number = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int rank = world_rank();
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        compute();
#pragma omp task
        compute();
    }
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Sendrecv_replace(&number, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, copy, MPI_STATUS_IGNORE);
    MPI_File file;
    MPI_File_open(copy, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    if (rank == 1 && argc == 1) {
        usleep(100000);
        raise(SIGKILL);
    }
    MPI_Barrier(copy);
    return MPI_Finalize();
}
