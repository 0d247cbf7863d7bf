/* Named regions with known efficiencies, on two ranks of two threads. Sleeps stand for work. */
#include <mpi.h>
#include <mpiprof.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

enum { UNIT_US = 150000 };

static void exchange(int rank, int count)
{
    static char sent[100], received[100];
    for (int step = 0; step < count; step++)
        MPI_Sendrecv(sent, 100, MPI_CHAR, rank, 0, received, 100, MPI_CHAR, rank, 0, // @exchange
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) void team(int count)
{
    for (int step = 0; step < count; step++) {
#pragma omp parallel num_threads(2) // @team
        {
            mpiprof_region_begin("body");
#pragma omp critical
            usleep(100);
            mpiprof_region_end("body");
        }
    }
}

int main(int count, char **arguments)
{
    int rank;
    mpiprof_region_begin("all");
    mpiprof_region_begin("setup");
    team(1);
    usleep(UNIT_US / 3);
    mpiprof_region_end("setup");
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2; round++) {
        mpiprof_region_begin("three");
        exchange(rank, 3), team(3);
        mpiprof_region_end("three");
        exchange(rank, 1), team(1);
        mpiprof_region_begin("five");
        exchange(rank, 5), team(5);
        mpiprof_region_end("five");
    }
    MPI_Barrier(MPI_COMM_WORLD);

    mpiprof_region_begin("serial");
    usleep(UNIT_US);
    mpiprof_region_end("serial");

    mpiprof_region_begin("uneven threads");
#pragma omp parallel num_threads(2)
    usleep(omp_get_thread_num() ? 2 * UNIT_US : UNIT_US);
    mpiprof_region_end("uneven threads");

    MPI_Barrier(MPI_COMM_WORLD);
    mpiprof_region_begin("uneven ranks");
#pragma omp parallel num_threads(2)
    usleep(rank ? 2 * UNIT_US : UNIT_US);
    if (count > 1)
        abort();
    MPI_Barrier(MPI_COMM_WORLD);
    mpiprof_region_end("uneven ranks");

    MPI_Finalize();
    mpiprof_region_end("all");
    return 0;
}
