/* Gives rows to every source, in nested named regions that workers serve too. With an argument,
 * rank 1 is killed inside a region while the others wait for it. */
#include <mpi.h>
#include <mpiprof.h>

#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void compute(int milliseconds)
{
    for (clock_t start = clock(); clock() - start < milliseconds * (CLOCKS_PER_SEC / 1000);)
        ;
}

static void update(void)
{
#pragma omp critical
    compute(6);
}

static void exchange(int rank)
{
    MPI_Sendrecv_replace(&rank, 1, MPI_INT, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int provided, rank;
    mpiprof_region_begin("setup");
#pragma omp parallel num_threads(2)
    update();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *volatile grid = malloc((size_t)(1 + rank) << 20);
    mpiprof_region_end("setup");
    exchange(rank);
    mpiprof_region_begin("solve");
    update();
#pragma omp parallel num_threads(2)
    {
        update();
        mpiprof_region_begin("inner");
        update();
        mpiprof_region_end("inner");
    }
    mpiprof_region_begin("halo");
    exchange(rank);
    exchange(rank);
    mpiprof_region_end("halo");
    if (rank == 1 && argc > 1) {
        usleep(200000);
        raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    mpiprof_region_end("solve");
    free(grid);
    return MPI_Finalize();
}
