/* Rank 1 works for 0.2 s while rank 0 polls, and for 0.2 s more while it blocks. Both then reduce
 * through one helper: 30 times from one caller, and 10 from another. */
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t started;

OWN_FRAME static void reduce(void)
{
    int value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @reduce
}

OWN_FRAME static void often(void)
{
    for (int round = 0; round < 30; round++)
        reduce();
    STAY_ON_STACK();
}

OWN_FRAME static void seldom(void)
{
    for (int round = 0; round < 10; round++)
        reduce();
    STAY_ON_STACK();
}

OWN_FRAME static void compute(void)
{
    BURN(0.2) // @compute
}

static void *older_than_mpi(void *unused)
{
    sem_wait(&started);
    BURN(0.1) // @older
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t older;
    sem_init(&started, 0, 0);
    pthread_create(&older, NULL, older_than_mpi, NULL);
    BURN(0.05) // @before_init

    int rank, done = 0;
    MPI_Request request;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sem_post(&started);
    pthread_join(older, NULL);

    if (rank == 1)
        compute();
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (rank == 1)
        compute();
    MPI_Barrier(MPI_COMM_WORLD);
    often();
    seldom();
    return MPI_Finalize();
}
