/* Prints how many bytes of stack each kind of call takes, as the first thing that a new thread
 * does. The stack is painted, and the paint that is left shows how deep the call went. */
#include "tests/programs/mpi/check.h"

#include <mpiprof.h>
#include <pthread.h>
#include <string.h>

enum { STACK_BYTES = 1 << 20, PAINTED_BYTES = 256 << 10, PAINT = 0xa5 };

/* The MPI's own first calls are deep enough to hide the profiler's, so PMPI makes them first. */
static int is_rehearsal;
#define CALL(name, ...) (is_rehearsal ? PMPI_##name(__VA_ARGS__) : MPI_##name(__VA_ARGS__))

static int sent, received;

static void query(void)
{
    CALL(Comm_rank, WORLD, &received);
}

static void collective(void)
{
    CALL(Allreduce, &sent, &received, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void messages(void)
{
    MPI_Request requests[2];
    CALL(Irecv, &received, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
    CALL(Isend, &sent, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
}

static void communicator(void)
{
    MPI_Comm copy;
    CALL(Comm_dup, WORLD, &copy);
    CALL(Comm_set_name, copy, "copy");
    CALL(Barrier, copy);
    CALL(Comm_free, &copy);
}

static void region(void)
{
    mpiprof_region_begin("small");
    mpiprof_region_end("never begun");
    mpiprof_region_end("small");
    received = (int)mpiprof_region_calls("small");
}

static void controls(void)
{
    mpiprof_stop();
    mpiprof_start();
    mpiprof_dump();
}

static void allocation(void)
{
    void *volatile block = malloc(1 << 20);
    free(block);
}

static void openmp(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        received++;
#pragma omp task
        sent = 0;
#pragma omp barrier
    }
}

struct step {
    const char *name;
    void (*call)(void);
    long bytes;
};

__attribute__((noinline)) static void *measure(void *argument)
{
    struct step *step = argument;
    /* A leaf function may use 128 bytes below its stack pointer. */
    volatile unsigned char *top = (unsigned char *)__builtin_frame_address(0) - 192;
    for (long depth = 0; depth < PAINTED_BYTES; depth++)
        top[-depth] = PAINT;
    step->call();
    for (step->bytes = PAINTED_BYTES - 1; step->bytes > 0 && top[-step->bytes] == PAINT;)
        step->bytes--;
    return NULL;
}

static void run_on_new_thread(struct step *step)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    CHECK(pthread_create(&thread, &attributes, measure, step) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    enum { MPI_STEPS = 4 };
#define STEP(function)                                                                             \
    {                                                                                              \
#function, function, 0                                                                     \
    }
    struct step steps[] = {STEP(query),  STEP(collective), STEP(messages), STEP(communicator),
                           STEP(region), STEP(allocation), STEP(openmp),   STEP(controls)};
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    for (size_t index = 0; index < sizeof steps / sizeof *steps; index++) {
        is_rehearsal = index < MPI_STEPS;
        if (is_rehearsal)
            run_on_new_thread(&steps[index]);
        is_rehearsal = 0;
        run_on_new_thread(&steps[index]);
        printf("%s %ld\n", steps[index].name, steps[index].bytes);
    }
    MPI_Finalize();
    return 0;
}
