/* Rank 0 waits for each of rank 1's messages in the ways that programs do, each wait in a named
 * region. It prints its CPU time there. */
#include <mpi.h>
#include <mpiprof.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { ROUNDS = 5, DELAY_US = 8000, LONG_NAP_US = 5000, SPINS_BEFORE_NAPS = 3000 };

static int token, done;
static MPI_Request request;
static volatile double sink = 1;

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void work(int steps)
{
    for (int step = 0; step < steps; step++)
        sink = sink * 1.0000001;
}

static void test(void)
{
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void wait_once(int polls)
{
    (void)polls;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    done = 1;
}

static void spin(int polls)
{
    (void)polls;
    test();
}

static void get_status(int polls)
{
    (void)polls;
    MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
}

static void two_sites(int polls)
{
    int found;
    (void)polls;
    MPI_Iprobe(1, 1, WORLD, &found, MPI_STATUS_IGNORE);
    test();
}

static void watch_clock(int polls)
{
    (void)polls;
    sink = MPI_Wtime();
    test();
}

static void yield(int polls)
{
    if (polls)
        sched_yield();
    test();
}

static void nap(int polls)
{
    if (polls)
        usleep(100);
    test();
}

static void long_nap(int polls)
{
    if (polls)
        usleep(LONG_NAP_US);
    test();
}

static void back_off(int polls)
{
    if (polls > SPINS_BEFORE_NAPS)
        usleep(500);
    test();
}

static void short_work(int polls)
{
    (void)polls;
    work(500);
    test();
}

static void work_and_nap(int polls)
{
    (void)polls;
    work(200000);
    usleep(500);
    test();
}

static void receive(const char *way, void (*poll)(int))
{
    for (int round = 0; round < ROUNDS; round++) {
        char name[64];
        snprintf(name, sizeof name, "%s.%d", way, round);
        MPI_Irecv(&token, 1, MPI_INT, 1, 0, WORLD, &request);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        done = 0;
        double start_s = cpu_s();
        mpiprof_region_begin(name);
        for (int polls = 0; !done; polls++)
            poll(polls);
        mpiprof_region_end(name);
        printf("%s %.6f\n", name, cpu_s() - start_s);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void send_late(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        usleep(DELAY_US);
        MPI_Send(&token, 1, MPI_INT, 0, 0, WORLD);
    }
}

#define WAY(poll) (rank == 0 ? receive(#poll, poll) : send_late())

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    WAY(wait_once);
    WAY(spin);
    WAY(get_status);
    WAY(two_sites);
    WAY(watch_clock);
    WAY(yield);
    WAY(nap);
    WAY(long_nap);
    WAY(back_off);
    WAY(short_work);
    WAY(work_and_nap);
    return MPI_Finalize();
}
