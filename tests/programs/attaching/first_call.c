/* A hybrid program that makes the same calls whatever its argument, which says who makes the first.
 * It prints how long it was inside MPI's life, around that, and in main(). */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))

static double before_init, after_init, before_finalize, after_finalize;
static int rank, entries;

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void on_second_thread(void *(*step)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, step, NULL);
    pthread_join(thread, NULL);
}

APART static void *query(void *unused)
{
    int started;
    MPI_Initialized(&started);
    return unused;
}

APART static void *region(void *unused)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        entries++;
    }
    return unused;
}

APART static void compute(void)
{
    for (double end = now(CLOCK_THREAD_CPUTIME_ID) + 0.04; now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int step = 0; step < 200000; step++)
            continue;
}

static void begin(void)
{
    int level;
    before_init = now(CLOCK_MONOTONIC);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    after_init = now(CLOCK_MONOTONIC);
}

static void solve_and_end(void)
{
    int one = 1, sum;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 7; step++)
        MPI_Barrier(MPI_COMM_WORLD);
    compute();
    region(NULL);
    for (int step = 0; step < 3; step++)
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    before_finalize = now(CLOCK_MONOTONIC);
    MPI_Finalize();
    after_finalize = now(CLOCK_MONOTONIC);
}

static void *everything(void *unused)
{
    begin();
    query(NULL);
    region(NULL);
    solve_and_end();
    return unused;
}

int main(int argc, char **argv)
{
    double start = now(CLOCK_MONOTONIC);
    const char *first = argc > 1 ? argv[1] : "";
    if (strcmp(first, "main-mpi") == 0) {
        begin();
        on_second_thread(query);
        region(NULL);
        solve_and_end();
    } else if (strcmp(first, "main-openmp") == 0) {
        region(NULL);
        begin();
        query(NULL);
        solve_and_end();
    } else if (strcmp(first, "thread-query") == 0) {
        on_second_thread(query);
        begin();
        region(NULL);
        solve_and_end();
    } else if (strcmp(first, "thread-openmp") == 0) {
        on_second_thread(region);
        begin();
        query(NULL);
        solve_and_end();
    } else if (strcmp(first, "thread-mpi") == 0) {
        on_second_thread(everything);
    }
    printf("%d %d %f %f %f\n", rank, entries, before_finalize - after_init,
           after_finalize - before_init, now(CLOCK_MONOTONIC) - start);
    return 0;
}
