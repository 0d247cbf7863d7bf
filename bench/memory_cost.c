/* Prints rank 0's resident KiB after a short run, after one 10 times as long, and with THREADS
 * more threads that have all used MPI. Run it on 2 ranks, with and without a profiler. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

#ifndef THREADS
#define THREADS 32
#endif

enum { SHORT_STEPS = 40000 }; /* enough for samples, whose first use touches pages */

static int rank;
static pthread_barrier_t gate;

static void print_resident(const char *stage)
{
    /* Counted page by page, where /proc/self/status may lag by hundreds of KiB. */
    FILE *totals = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    long kib;
    while (totals && fgets(line, sizeof line, totals) && rank == 0)
        if (sscanf(line, "Rss: %ld", &kib) == 1)
            printf("%s %ld\n", stage, kib);
        else if (sscanf(line, "Anonymous: %ld", &kib) == 1)
            printf("%s_anonymous %ld\n", stage, kib);
    if (totals)
        fclose(totals);
}

static void exchange(int peer, int tag)
{
    double in, out = 1;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, peer, tag, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void run_steps(int steps)
{
    for (int step = 0; step < steps; step++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Allreduce(MPI_IN_PLACE, &(double){1}, 1, MPI_DOUBLE, MPI_SUM, comm);
        MPI_Comm_free(&comm);
        exchange(!rank, 0);
    }
}

static void *use_mpi_and_stay(void *unused)
{
    exchange(rank, 1);
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    return unused;
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    run_steps(SHORT_STEPS);
    print_resident("warm"); /* so that printing's own memory is in every later figure */
    print_resident("short");
    run_steps(10 * SHORT_STEPS);
    print_resident("long");

    pthread_t threads[THREADS];
    pthread_barrier_init(&gate, NULL, THREADS + 1);
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, use_mpi_and_stay, NULL);
    pthread_barrier_wait(&gate);
    print_resident("threads");
    pthread_barrier_wait(&gate);
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    return MPI_Finalize();
}
