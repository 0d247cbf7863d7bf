/* Without MPI: a serial start, two parallel regions with a serial sleep between them, a thread that
 * uses no OpenMP, and a stretch with the profile stopped. With an argument, it ends with a reset.
 */
#include "tests/programs/timeline/marks.h"

#include <mpiprof.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work_alone(void *unused)
{
    WORK(60);
    return unused;
}

static void run_child(void)
{
    if (fork() == 0) {
        mpiprof_region_begin("child");
        nap(5);
        mpiprof_region_end("child");
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    (void)argv;
    mark("start");
    nap(50);
    mark("first");
#pragma omp parallel num_threads(3) /* @first */
    WORK(30);
    mark("serial");
    run_child();
    nap(200);
    mark("second");
#pragma omp parallel num_threads(3)
    WORK(10);
    mark("alone");
    pthread_t thread;
    pthread_create(&thread, NULL, work_alone, NULL);
    pthread_join(thread, NULL);
    mpiprof_stop();
    mark("stopped");
    nap(100);
    mark("started");
    mpiprof_start();
    nap(50);
    if (argc > 1) {
        mpiprof_dump();
        mark("reset");
        mpiprof_reset();
        mark("was_reset");
        nap(50);
    }
    mark("end");
    return 0;
}
