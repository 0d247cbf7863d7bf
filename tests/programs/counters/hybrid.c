/* Known numbers of page faults on each rank and thread. With an argument, it is killed. */
#include "tests/programs/counters/pages.h"

#include <mpi.h>
#include <mpiprof.h>
#include <omp.h>
#include <signal.h>

int main(int argc, char **argv)
{
    touch(9000);
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    mpiprof_region_begin("step");
    touch(1000UL * (rank + 1));
#pragma omp parallel num_threads(2) // @uneven
    touch(2000UL * (omp_get_thread_num() + 1));
    mpiprof_region_end("step");

    touch(500);
#pragma omp parallel num_threads(2) // @tasks
#pragma omp single nowait
    for (int task = 0; task < 8; task++) {
#pragma omp task
        touch(500);
    }
    if (argc > 1)
        raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
