/* What occupies a job's memory: a static table, a grid, and a buffer that grows with the rank.
 *
 *     mpicc -O2 -g examples/memory.c -o memory
 *     mpiprof run --memory -o memory -- mpirun -np 2 ./memory
 *     grep -A6 -E '^(Heap|Live at|Largest)' memory.txt */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 20 };

double weights[CELLS / 4];

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    double *grid = calloc(CELLS, sizeof *grid);
    double *scratch = calloc((size_t)(rank + 2) * CELLS, sizeof *scratch);
    if (!grid || !scratch)
        abort();
    for (int cell = 0; cell < CELLS; cell++)
        scratch[cell] = weights[cell / 4] + rank;
    MPI_Allreduce(scratch, grid, CELLS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(scratch);

    if (rank == 0)
        printf("each cell holds %g\n", grid[0]);
    MPI_Finalize();
    free(grid);
    return 0;
}
