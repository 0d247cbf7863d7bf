/* Leaves its CPU in each way that programs do, in a named region of its own. For each it prints its
 * real time, its CPU time and the kernel's sum of its waits for a core. */
#include <mpi.h>
#include <mpiprof.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PART_US = 40000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static atomic_bool is_over;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double queued_s(void)
{
    double run_ns = 0, queued_ns = 0;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (!file || fscanf(file, "%lf %lf", &run_ns, &queued_ns) != 2)
        abort();
    fclose(file);
    return queued_ns * 1e-9;
}

static void compute(int us)
{
    for (double end_s = seconds(CLOCK_THREAD_CPUTIME_ID) + us * 1e-6;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        continue;
}

static void one_sleep(void)
{
    usleep(PART_US);
}

static void short_sleeps(void)
{
    for (int step = 0; step < 400; step++) {
        compute(50);
        MPI_Barrier(MPI_COMM_WORLD);
        usleep(20);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void *hold_lock(void *is_held)
{
    pthread_mutex_lock(&mutex);
    *(atomic_bool *)is_held = true;
    usleep(PART_US);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void lock(void)
{
    pthread_t holder;
    atomic_bool is_held = false;
    pthread_create(&holder, NULL, hold_lock, &is_held);
    while (!is_held)
        usleep(100);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(holder, NULL);
}

static void condition_variable(void)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += PART_US * 1000L;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    pthread_mutex_lock(&mutex);
    while (pthread_cond_timedwait(&condition, &mutex, &end) == 0)
        continue;
    pthread_mutex_unlock(&mutex);
}

static void child_and_pipe(void)
{
    int ends[2];
    char byte;
    if (pipe(ends) != 0)
        abort();
    pid_t child = fork();
    if (child == 0) {
        usleep(PART_US / 2);
        bool wrote = write(ends[1], "x", 1) == 1;
        usleep(PART_US / 2);
        _exit(!wrote);
    }
    if (read(ends[0], &byte, 1) != 1 || waitpid(child, NULL, 0) != child)
        abort();
}

static void *hog(void *unused)
{
    while (!is_over)
        continue;
    return unused;
}

static void beside_a_hog(void (*action)(void))
{
    cpu_set_t before, one;
    sched_getaffinity(0, sizeof before, &before);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t other;
    is_over = false;
    pthread_create(&other, NULL, hog, NULL);
    action();
    is_over = true;
    pthread_detach(other);
    sched_setaffinity(0, sizeof before, &before);
}

static void work(void)
{
    compute(PART_US);
}

static void starved(void)
{
    beside_a_hog(work);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void slow_operation(void *in, void *out, int *length, MPI_Datatype *type)
{
    (void)in, (void)out, (void)length, (void)type;
    work();
}

static void work_in_mpi(void)
{
    int in = 0, out = 0;
    MPI_Op operation;
    MPI_Op_create(slow_operation, 1, &operation);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
    MPI_Op_free(&operation);
}

static void starved_in_mpi(void)
{
    beside_a_hog(work_in_mpi);
}

/* Stretches of work, sleep and calls, of any length from 1 us to 4 ms. */
static void random_mix(void)
{
    for (int step = 0; step < 300; step++) {
        int us = 1 << rand() % 13;
        switch (rand() % 3) {
        case 0:
            compute(us);
            break;
        case 1:
            usleep((unsigned)us);
            break;
        default:
            for (int call = 0; call < us / 8 + 1; call++)
                MPI_Barrier(MPI_COMM_WORLD);
        }
    }
}

/* With no descriptor to spare, nothing can read the scheduler's statistics. */
static void hidden(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    usleep(PART_US);
    MPI_Barrier(MPI_COMM_WORLD);
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void stopped(void)
{
    mpiprof_stop();
    usleep(PART_US);
    mpiprof_start();
    work();
}

static void measure(const char *name, void (*part)(void))
{
    double before_queued_s = queued_s(), cpu_s = seconds(CLOCK_THREAD_CPUTIME_ID);
    double real_s = seconds(CLOCK_MONOTONIC);
    mpiprof_region_begin(name);
    part();
    mpiprof_region_end(name);
    real_s = seconds(CLOCK_MONOTONIC) - real_s;
    cpu_s = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_s;
    printf("%s %.6f %.6f %.6f\n", name, real_s, cpu_s, queued_s() - before_queued_s);
}

#define MEASURE(part) measure(#part, part)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "hidden") == 0) {
        MEASURE(stopped);
        MEASURE(hidden);
        return MPI_Finalize();
    }
    srand((unsigned)strtoul(argv[1], NULL, 10));
    MEASURE(one_sleep);
    MEASURE(short_sleeps);
    MEASURE(lock);
    MEASURE(condition_variable);
    MEASURE(child_and_pipe);
    MEASURE(starved);
    MEASURE(starved_in_mpi);
    MEASURE(random_mix);
    return MPI_Finalize();
}
