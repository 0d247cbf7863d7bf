/* Has a little of everything that the HTML report can select by: uneven ranks and threads, two
 * named regions, file I/O, sleep and the heap. */
#include "tests/programs/timeline/marks.h"

#include <mpi.h>
#include <mpiprof.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STEPS = 10, THREADS = 3, MEBIBYTE = 1 << 20 };

/* By the clock, so that each thread has samples in each step on any processor. */
static __attribute__((noinline)) void work(int ms)
{
    WORK(ms);
}

static __attribute__((noinline)) int agree(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *volatile field = malloc((size_t)(1 + rank) * MEBIBYTE); /* @field */
    FILE *log = fopen(rank ? "log1" : "log0", "w");
    if (!field || !log)
        return EXIT_FAILURE;
    for (int step = 0; step < STEPS; step++) {
        mpiprof_region_begin("solve");
#pragma omp parallel num_threads(THREADS) /* @team */
        work(8 + 2 * (rank + omp_get_thread_num()));
        int agreed = agree(step);
        mpiprof_region_end("solve");

        mpiprof_region_begin("output");
        fprintf(log, "step %d\n", agreed);
        fflush(log);
        usleep(5000); /* @nap */
        MPI_Barrier(MPI_COMM_WORLD);
        mpiprof_region_end("output");
    }
    fclose(log);
    free(field);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
