/* On two ranks, each makes the other wait in several ways. Prints by its own clock, for each way,
 * when each step's call began on this rank. */
#include "../findings/flaw.h"

#include <mpi.h>
#include <omp.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
#define NO_STATUS MPI_STATUS_IGNORE

enum { STEPS = 2, LATE_MS = 20, MOST_MARKS = 64 };

static struct {
    const char *way;
    int who;
    double time_s;
} marks[MOST_MARKS];
static _Atomic int mark_count;
static int rank, token, sum;

static void mark(const char *way, int who)
{
    struct timespec now;
    int index = mark_count++;
    marks[index].way = way;
    marks[index].who = who;
    clock_gettime(CLOCK_MONOTONIC, &now);
    marks[index].time_s = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void begin(const char *way, int late_rank)
{
    if (rank == late_rank)
        extra_work(LATE_MS);
    mark(way, rank);
}

static void send_late(const char *way)
{
    begin(way, 1);
    if (rank == 1)
        MPI_Send(&token, 1, MPI_INT, 0, 0, WORLD);
}

static void messages(void)
{
    send_late("receive");
    if (rank == 0)
        MPI_Recv(&token, 1, MPI_INT, 1, 0, WORLD, NO_STATUS); /* @receive */

    begin("send", 1);
    if (rank == 0)
        MPI_Ssend(&token, 1, MPI_INT, 1, 0, WORLD); /* @send */
    else
        MPI_Recv(&token, 1, MPI_INT, 0, 0, WORLD, NO_STATUS);
}

static void polls(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Irecv(&token, 1, MPI_INT, 1, 0, WORLD, &request);
    send_late("spin");
    for (int done = rank; !done;)
        MPI_Test(&request, &done, NO_STATUS); /* @spin */

    send_late("nap");
    for (int found = rank; !found; sleep_ms(!found))
        MPI_Iprobe(1, 0, WORLD, &found, NO_STATUS); /* @nap */
    if (rank == 0)
        MPI_Recv(&token, 1, MPI_INT, 1, 0, WORLD, NO_STATUS);
}

static void collectives(void)
{
    MPI_Request request;
    begin("allreduce", 1);
    MPI_Allreduce(&token, &sum, 1, MPI_INT, MPI_SUM, WORLD); /* @allreduce */

    begin("ibarrier", 1);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, NO_STATUS); /* @ibarrier */
}

static void threads(void)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1)
            usual_work(LATE_MS);
        mark("barrier", omp_get_thread_num());
#pragma omp barrier /* @barrier */
        multiply(1);
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    for (int step = 0; step < STEPS; step++) {
        messages();
        polls();
        if (rank == 1)
            threads();
        collectives();
    }
    char name[16];
    snprintf(name, sizeof name, "marks.%d", rank);
    FILE *file = fopen(name, "w");
    for (int index = 0; file && index < mark_count; index++)
        fprintf(file, "%s %d %.9f\n", marks[index].way, marks[index].who, marks[index].time_s);
    if (file)
        fclose(file);
    MPI_Finalize();
    return 0;
}
