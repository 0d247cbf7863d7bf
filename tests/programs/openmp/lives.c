/* The ways in which a process and its threads begin and end. */
#include "tests/programs/openmp/planted.h"

#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static long work_ns;

static void *start_regions(void *unused)
{
    for (int repeat = 0; repeat < 5; repeat++) {
#pragma omp parallel num_threads(2) // @own_region
        add_ns(&work_ns, sleep_ms(20));
    }
    sleep_ms(100);
    return unused;
}

static void application_threads(void)
{
    pthread_t threads[3];
    for (int index = 0; index < 3; index++)
        pthread_create(&threads[index], NULL, start_regions, NULL);
    for (int index = 0; index < 3; index++)
        pthread_join(threads[index], NULL);
    print_ns("work", work_ns);
}

static void exit_on(int exiting_thread)
{
    static int arrived;
    static long arrived_ns;
#pragma omp parallel num_threads(2) // @abandoned_region
    {
        if (omp_get_thread_num() == exiting_thread) {
            wait_for(&arrived);
            sleep_ms(200);
            print_ns("wait", now_ns() - arrived_ns);
            exit(7);
        }
        arrived_ns = now_ns();
        raise_flag(&arrived);
#pragma omp barrier // @abandoned_barrier
        abort();
    }
}

static void first_thread_exits(void)
{
    exit_on(0);
}

static void worker_exits(void)
{
    exit_on(1);
}

static void exit_with_a_lock_held(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    int arrived = 0;
    long arrived_ns = 0;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) {
            wait_for(&arrived);
            sleep_ms(200);
            print_ns("wait", now_ns() - arrived_ns);
            exit(7);
        }
        add_ns(&arrived_ns, now_ns());
        raise_flag(&arrived);
        omp_set_lock(&lock); // @abandoned_lock
        abort();
    }
}

/* One thread only, as libgomp cannot start a team again in a child. */
static void forks(void)
{
    pid_t child = 1;
    for (int step = 0; step < 3; step++) {
#pragma omp parallel num_threads(1) // @forking_region
        add_ns(&work_ns, 1);
        if (step == 0)
            child = fork();
    }
    if (child == 0)
        exit(5);
    int status;
    waitpid(child, &status, 0);
    printf("child %d\n", WEXITSTATUS(status));
}

/* Not inlined, or clang would keep the thread's number across the pause. */
__attribute__((noinline)) static void run_region(void)
{
#pragma omp parallel num_threads(2) // @paused_region
    sleep_ms(100);
}

static void hard_pause(void)
{
    run_region();
    omp_pause_resource_all(omp_pause_hard);
    run_region();
}

static void exit_amid_events(void)
{
#pragma omp parallel num_threads(3) // @busy_region
    for (;;) {
        if (omp_get_thread_num() == 0) {
            sleep_ms(100);
            exit(7);
        }
#pragma omp critical
        work_ns++;
    }
}

__attribute__((noinline)) static void *count_entries(void *entries)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical // @counted_entry
        {
            ++*(int *)entries;
            sleep_ms(10);
        }
    }
    return NULL;
}

static void no_race(void)
{
    int entries = 0;
    count_entries(&entries);
    printf("entries %d\n", entries);
}

static void starter_exits(void)
{
    int entries = 0;
    for (int turn = 0; turn < 2; turn++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count_entries, &entries);
        pthread_join(thread, NULL);
    }
    printf("entries %d\n", entries);
}

int main(int argc, char **argv)
{
    CASE(application_threads);
    CASE(first_thread_exits);
    CASE(worker_exits);
    CASE(exit_amid_events);
    CASE(exit_with_a_lock_held);
    CASE(forks);
    CASE(hard_pause);
    CASE(no_race);
    CASE(starter_exits);
    return 0;
}
