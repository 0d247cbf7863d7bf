/* Page faults on plain threads, one of which is running before the profiler starts. */
#include "tests/programs/counters/pages.h"
#include "tests/programs/sampling/burn.h"

#include <limits.h>
#include <mpiprof.h>
#include <pthread.h>

static pthread_barrier_t started;

static void *run_early(void *unused)
{
    pthread_barrier_wait(&started);
    touch(3000);
    return unused;
}

static void *run_briefly(void *unused)
{
    touch(100);
    return unused;
}

static void *run_long(void *unused)
{
    BURN(0.1)
    touch(5000);
    return unused;
}

static void *begin_region_late(void *unused)
{
    touch(1500);
    mpiprof_region_begin("late");
    touch(1000);
    mpiprof_region_end("late");
    return unused;
}

static void run(void *(*routine)(void *), size_t stack_bytes)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    if (pthread_create(&thread, &attributes, routine, NULL) != 0)
        abort();
    pthread_join(thread, NULL);
}

int main(void)
{
    pthread_t early;
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&early, NULL, run_early, NULL);
    mpiprof_region_begin("main");
    touch(1000);
    run(run_long, 1 << 20);
    for (int round = 0; round < 10; round++)
        run(run_briefly, PTHREAD_STACK_MIN);
    run(begin_region_late, 1 << 20);
    pthread_barrier_wait(&started);
    pthread_join(early, NULL);
    mpiprof_region_end("main");
    return 0;
}
