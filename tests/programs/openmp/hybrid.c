/* OpenMP before, during and after MPI, on two ranks. Rank 0 waits in MPI inside a region. */
#include "tests/programs/openmp/planted.h"

#include <mpi.h>
#include <omp.h>

int main(int argc, char **argv)
{
    long work_ns = 0, mpi_ns = 0;
#pragma omp parallel num_threads(2) // @before_init
    sleep_ms(omp_get_thread_num() ? 1 : 150);

    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2) // @hybrid_region
    if (omp_get_thread_num() == 1) {
        add_ns(&work_ns, sleep_ms(rank == 0 ? 50 : 350));
        long start_ns = now_ns();
        MPI_Barrier(MPI_COMM_WORLD);
        mpi_ns = now_ns() - start_ns;
    }
    long serial_ns = sleep_ms(100);
    MPI_Finalize();

    long threads = 0;
#pragma omp parallel num_threads(3) // @after_finalize
#pragma omp task
    add_ns(&threads, 1);
    printf("work %.9f\nmpi %.9f\nserial %.9f\nthreads %ld\n", (double)work_ns / 1e9,
           (double)mpi_ns / 1e9, (double)serial_ns / 1e9, threads);
    return 0;
}
