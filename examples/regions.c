/* Names the phases of a solver, and reads one's time as it runs.
 *
 *     mpicc -O2 -g -fopenmp examples/regions.c $(pkg-config --cflags --libs mpiprof) -o regions
 *     mpirun -np 2 ./regions */
#include <mpi.h>
#include <mpiprof.h>
#include <stdio.h>

enum { CELLS = 1000000, STEPS = 50 };

static double cells[CELLS];

static double relax(int count)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int cell = 0; cell < count; cell++) {
        cells[cell] = (cells[cell] + cell) / (cells[cell] + 2);
        sum += cells[cell];
    }
    return sum;
}

int main(int count, char **arguments)
{
    int rank, provided;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    for (int step = 0; step < STEPS; step++) {
        mpiprof_region_begin("step");

        mpiprof_region_begin("relax");
        double sum = relax(rank == 0 ? CELLS : CELLS / 2);
        mpiprof_region_end("relax");

        mpiprof_region_begin("converge");
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        mpiprof_region_end("converge");

        mpiprof_region_end("step");
    }
    printf("rank %d relaxed for %.3f s\n", rank, mpiprof_region_seconds("relax"));
    MPI_Finalize();
    return 0;
}
