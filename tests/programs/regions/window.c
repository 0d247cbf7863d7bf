/* Makes a known number of calls and constructs in each phase, on any number of ranks. The first
 * argument is how to control the profile: by "api", "mpi" or "openmp". The second has a letter for
 * each step; see follow(). */
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <mpiprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int omp_control_tool(int command, int modifier, void *argument) __attribute__((weak));

enum control { STOP, START, RESET, DUMP };
enum { BYTES = 100, PAUSE_US = 200000 };

static const char *way;
static int rank;
static char sent[BYTES], received[3][BYTES];
static MPI_Request open_receive, persistent[2];
static MPI_Comm comm;

static void control(enum control what)
{
    static void (*const calls[])(void) = {mpiprof_stop, mpiprof_start, mpiprof_reset, mpiprof_dump};
    static const int commands[] = {2, 1, 64, 3};
    if (strcmp(way, "mpi") == 0)
        MPI_Pcontrol(what);
    else if (strcmp(way, "api") == 0)
        calls[what]();
    else if (omp_control_tool(commands[what], 0, NULL) != 0)
        abort();
}

static void work(void)
{
    MPI_Request requests[2];
    mpiprof_region_begin("work");
    MPI_Irecv(received[0], BYTES, MPI_CHAR, rank, 0, comm, &requests[0]);
    MPI_Isend(sent, BYTES, MPI_CHAR, rank, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(comm);
#pragma omp parallel num_threads(2)
    {
#pragma omp task
        usleep(100);
#pragma omp critical
        usleep(100);
    }
    mpiprof_region_end("work");
}

static OWN_FRAME void burn(void)
{
    BURN(0.1);
}

/* Thread 0 spends a pause in a region, a construct and a lock, and three more stopped or reset. */
static void span(enum control before, enum control after)
{
    mpiprof_region_begin("span");
#pragma omp parallel num_threads(2) // @span
#pragma omp master
#pragma omp critical(span)
    {
        control(before);
        usleep(3 * PAUSE_US);
        control(after);
        usleep(PAUSE_US);
    }
    mpiprof_region_end("span");
}

static void await_file(void)
{
    static int number;
    char name[32];
    snprintf(name, sizeof name, "at.%d.%d", ++number, rank);
    fclose(fopen(name, "w"));
    snprintf(name, sizeof name, "go.%d.%d", number, rank);
    while (access(name, F_OK) != 0)
        usleep(1000);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): requests span steps
static void follow(char step)
{
    const char *controls = "-+0d";
    if (strchr(controls, step)) {
        control((enum control)(strchr(controls, step) - controls));
    } else if (step == 'D' && rank == 1) {
        control(DUMP);
    } else if (step == 'X' && rank == 1) {
        control(STOP);
    } else if (step == 'w') {
        work();
    } else if (step == 'b') {
        burn();
    } else if (step == 'z' || (step == 'Z' && rank == 1)) {
        usleep(PAUSE_US);
    } else if (step == 's' || step == 'r') {
        span(step == 's' ? STOP : START, step == 's' ? START : RESET);
    } else if (step == '(') {
        MPI_Irecv(received[1], BYTES, MPI_CHAR, rank, 1, comm, &open_receive); // @open
    } else if (step == ')') {
        MPI_Send(sent, 7, MPI_CHAR, rank, 1, comm);
        MPI_Wait(&open_receive, MPI_STATUS_IGNORE);
    } else if (step == 'c') {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm_set_name(comm, "copy");
        MPI_Recv_init(received[2], BYTES, MPI_CHAR, rank, 2, comm, &persistent[0]);
        MPI_Send_init(sent, 9, MPI_CHAR, rank, 2, comm, &persistent[1]);
    } else if (step == 'p') {
        MPI_Startall(2, persistent);
        MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE);
    } else if (step == 'B') {
        MPI_Barrier(comm);
    } else if (step == '?') {
        await_file();
    } else if (step == '!') {
        abort();
    }
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

int main(int count, char **arguments)
{
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    comm = MPI_COMM_WORLD;
    way = arguments[1];
    mpiprof_region_begin("all");
    for (const char *step = arguments[2]; *step; step++)
        follow(*step);
    return MPI_Finalize();
}
