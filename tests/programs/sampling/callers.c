/* Thin wrappers with two callers each: one makes many short calls, and the other a few long ones.
 * Rank 0 prints what each caller's calls took by its own clock, and how many they were. With an
 * argument, its last receive never returns. */
#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 6, ANSWER_US = 25000, SHORT_BYTES = 1 << 17, LONG_BYTES = 1 << 23 };
enum { ASK, ANSWER, OWN, END, ABORT };

struct clock {
    double seconds;
    long calls;
};

static struct clock short_receives, long_receives, short_writes, long_writes, short_polls,
    long_polls;
static char sent[LONG_BYTES], received[SHORT_BYTES];
static int file;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void count(struct clock *clock, double start)
{
    clock->seconds += now() - start;
    clock->calls++;
}

OWN_FRAME static void receive(int from, int tag, struct clock *clock)
{
    MPI_Status status;
    double start = now();
    MPI_Recv(received, SHORT_BYTES, MPI_BYTE, from, tag, MPI_COMM_WORLD, &status); // @recv
    count(clock, start);
}

OWN_FRAME static void put(size_t bytes, struct clock *clock)
{
    double start = now();
    if (pwrite(file, sent, bytes, 0) < 0) // @write
        abort();
    count(clock, start);
}

OWN_FRAME static void poll_for_answer(int answer_us, struct clock *clock)
{
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_BYTE, 1, ANSWER, MPI_COMM_WORLD, &request);
    MPI_Send(&answer_us, 1, MPI_INT, 1, ASK, MPI_COMM_WORLD);
    double start = now();
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); // @test
    count(clock, start); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the test has ended it
}

OWN_FRAME static void many(void)
{
    while (short_receives.seconds < long_receives.seconds / 2) {
        MPI_Request request;
        MPI_Isend(sent, SHORT_BYTES, MPI_BYTE, 0, OWN, MPI_COMM_WORLD, &request);
        receive(0, OWN, &short_receives);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    while (short_writes.seconds < 2 * long_writes.seconds)
        put(SHORT_BYTES / 8, &short_writes);
    while (short_polls.seconds < long_polls.seconds / 2)
        poll_for_answer(ANSWER_US / 50, &short_polls);
    STAY_ON_STACK();
}

OWN_FRAME static void few(void)
{
    MPI_Send(&(int){ANSWER_US}, 1, MPI_INT, 1, ASK, MPI_COMM_WORLD);
    receive(1, ANSWER, &long_receives);
    for (double end = long_writes.seconds + 0.5e-6 * ANSWER_US; long_writes.seconds < end;)
        put(LONG_BYTES, &long_writes);
    poll_for_answer(ANSWER_US, &long_polls);
    STAY_ON_STACK();
}

OWN_FRAME static void meet(void)
{
    MPI_Barrier(MPI_COMM_SELF); // @barrier
    STAY_ON_STACK();
}

OWN_FRAME static int on_free(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    meet();
    STAY_ON_STACK();
    return MPI_SUCCESS;
}

OWN_FRAME static void call_back(void)
{
    int key;
    MPI_Comm comm;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    STAY_ON_STACK();
}

OWN_FRAME static void in_worker(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            meet();
        STAY_ON_STACK();
    }
    STAY_ON_STACK();
}

OWN_FRAME static void nap(void)
{
    usleep(200000); // @nap
    STAY_ON_STACK();
}

OWN_FRAME static void before_init(void)
{
    put(1, &(struct clock){0});
    STAY_ON_STACK();
}

OWN_FRAME static void hang(void)
{
    MPI_Send(NULL, 0, MPI_INT, 1, ABORT, MPI_COMM_WORLD);
    receive(1, ANSWER, &(struct clock){0});
    STAY_ON_STACK();
}

static void serve(void)
{
    for (;;) {
        int us = 0;
        MPI_Status status;
        MPI_Recv(&us, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == END)
            return;
        usleep(status.MPI_TAG == ABORT ? 500000 : (unsigned)us);
        if (status.MPI_TAG == ABORT)
            MPI_Abort(MPI_COMM_WORLD, 3);
        MPI_Send(NULL, 0, MPI_BYTE, 0, ANSWER, MPI_COMM_WORLD);
    }
}

static void print(const char *name, struct clock shorter, struct clock longer)
{
    printf("%s %f %ld %f %ld\n", name, shorter.seconds, shorter.calls, longer.seconds,
           longer.calls);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int rank, provided;
    file = open("data", O_CREAT | O_WRONLY, 0600);
    before_init();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        for (int round = 0; round < ROUNDS; round++) {
            few();
            many();
        }
        print("MPI_Recv", short_receives, long_receives);
        print("pwrite", short_writes, long_writes);
        print("MPI_Test", short_polls, long_polls);
        if (argc > 1)
            hang();
        MPI_Send(NULL, 0, MPI_INT, 1, END, MPI_COMM_WORLD);
    } else {
        serve();
    }
    call_back();
    in_worker();
    nap();
    MPI_Finalize();
    return 0;
}
