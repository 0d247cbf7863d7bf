/* Plain threads share one core, and say how long they waited for it. One is older than the
 * profiler, one ends early, and one only sleeps. */
#include "tests/programs/sleeps/timed.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

static sem_t go, done;

static void *work(void *is_early)
{
    if (is_early)
        sem_wait(&go);
    double before = is_early ? queued_seconds() : 0;
    BURN(0.1);
    usleep(100000);
    printf("queued %.6f\n", queued_seconds() - before);
    sem_post(&done);
    while (is_early)
        pause();
    return NULL;
}

static void *only_sleep(void *unused)
{
    pause();
    return unused;
}

int main(int count, char **words)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_t early, late, sleeper;
    pthread_create(&early, NULL, work, &go);
    MPI_Init(&count, &words);
    pthread_create(&sleeper, NULL, only_sleep, NULL);
    pthread_create(&late, NULL, work, NULL);
    sem_post(&go);
    BURN(0.1);
    pthread_join(late, NULL);
    sem_wait(&done);
    sem_wait(&done);
    MPI_Finalize();
    return 0;
}
