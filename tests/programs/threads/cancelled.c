/* Threads that have a cancellation pending make their first calls, none of which is a cancellation
 * point, and return. Others are cancelled asynchronously, at any moment of their first calls. */
#include "tests/programs/mpi/check.h"

#include <mpiprof.h>
#include <pthread.h>
#include <semaphore.h>

enum { ROUNDS = 100 };

static void *work_while_cancelled(void *result)
{
    pthread_cancel(pthread_self());
    int rank;
    MPI_Comm_rank(WORLD, &rank);
    mpiprof_region_begin("cancelled");
    void *volatile block = malloc(1 << 20);
    free(block);
    mpiprof_region_end("never begun");
    mpiprof_region_end("cancelled");
    mpiprof_stop();
    mpiprof_start();
#pragma omp parallel num_threads(1)
    {
#pragma omp critical
        rank++;
    }
    return result;
}

static sem_t started;

static void *spin(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT(cert-pos47-c)
    sem_post(&started);
    for (int rank;;)
        MPI_Comm_rank(MPI_COMM_SELF, &rank);
    return unused;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
#pragma omp parallel num_threads(1)
    level++;
    pthread_t thread;
    void *result;
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(pthread_create(&thread, NULL, work_while_cancelled, &level) == 0);
        CHECK(pthread_join(thread, &result) == 0 && result == &level);
    }
    sem_init(&started, 0, 0);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(pthread_create(&thread, NULL, spin, NULL) == 0);
        sem_wait(&started);
        pthread_cancel(thread);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    MPI_Finalize();
    return 0;
}
