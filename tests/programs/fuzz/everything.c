/* Gives every table of the report some rows, when all sources are on. */
#include "tests/programs/mpi/check.h"

#include <mpiprof.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BLOCK_BYTES = 1 << 23 };

char large_variable[1 << 20];
static void *(*volatile fill)(void *, int, size_t) = memset;

static void compute(void)
{
    char *block = malloc(BLOCK_BYTES);
    for (clock_t start = clock(); block && clock() - start < CLOCKS_PER_SEC / 25;)
        fill(block, 1, BLOCK_BYTES);
    free(block);
}

static void exchange(int rank)
{
    MPI_Sendrecv_replace(large_variable, 8, MPI_CHAR, rank ^ 1, 0, rank ^ 1, 0, WORLD,
                         MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int rank = world_rank();
    mpiprof_region_begin("step");
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        compute();
#pragma omp task
        compute();
    }
    if (rank == 0)
        compute();
    exchange(rank);
    mpiprof_region_end("step");
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, rank, large_variable, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
