/* Stops, starts and resets the profile at full speed, while other threads are busy. It ends with
 * pthread_exit(), which only the end of every thread completes. */
#include <mpiprof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool done;
static long total;

__attribute__((noinline)) static void step(void)
{
    mpiprof_region_begin("step");
#pragma omp critical
    total++;
#pragma omp task
    mpiprof_region_calls("step");
    mpiprof_region_end("step");
}

static void *work(void *unused)
{
    while (!done) {
#pragma omp parallel num_threads(2)
        for (int index = 0; index < 20; index++)
            step();
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    mpiprof_start();
    pthread_create(&thread, NULL, work, NULL);
    for (int round = 0; round < 300; round++) {
        mpiprof_stop();
        mpiprof_start();
        if (round < 200)
            mpiprof_reset();
        usleep(100);
    }
    done = 1;
    pthread_join(thread, NULL);
    pthread_exit(NULL);
}
