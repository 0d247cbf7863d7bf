/* The cost of threads. It starts 10,000 that sleep, and then ends them; with an argument, each
 * makes an MPI call. Prints the seconds of both parts together, on the wall and on the CPU. */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

enum { THREADS = 10000, STACK_BYTES = 64 << 10 };

static sem_t started;
static int calls_mpi;

static void *sleep_until_told(void *told)
{
    int rank;
    if (calls_mpi)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sem_post(&started);
    sem_wait(told);
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t threads[THREADS];
    static sem_t told[THREADS];
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    calls_mpi = argc > 1;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sem_init(&started, 0, 0);

    double start_s = MPI_Wtime();
    clock_t start_cpu = clock();
    for (int index = 0; index < THREADS; index++) {
        sem_init(&told[index], 0, 0);
        if (pthread_create(&threads[index], &attributes, sleep_until_told, &told[index]) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
        sem_wait(&started);
    }
    for (int index = 0; index < THREADS; index++) {
        sem_post(&told[index]);
        pthread_join(threads[index], NULL);
    }
    printf("wall %.4f\ncpu %.4f\n", MPI_Wtime() - start_s,
           (double)(clock() - start_cpu) / CLOCKS_PER_SEC);
    MPI_Finalize();
    return 0;
}
