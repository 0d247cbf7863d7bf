/* MPI calls in OpenMP bodies, which compilers move to functions of their own. */
#include <mpi.h>

static int value;

static void first_step(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        MPI_Barrier(MPI_COMM_WORLD); // @region
#pragma omp barrier
    }
}

static void second_step(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
        {
            MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); // @task
            value++;
        }
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    first_step();
    second_step();
    MPI_Finalize();
    return 0;
}
