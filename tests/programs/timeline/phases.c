/* Two ranks go through phases that differ in every figure of the timeline. With an argument,
 * the ranks then hang: one asleep, and one in MPI_Recv. */
#include "tests/programs/timeline/marks.h"

#include <fcntl.h>
#include <mpi.h>
#include <mpiprof.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEN(code) code code code code code code code code code code

enum { MESSAGE_BYTES = 1000, FILE_BYTES = 1 << 20, MEMORY_BYTES = 32 << 20 };

static char message[MESSAGE_BYTES];
char *volatile memory;

__attribute__((noinline)) static void early_work(void)
{
    WORK(60);
}

__attribute__((noinline)) static void late_work(void)
{
    WORK(61);
}

/* Far more sites than a bin has room for. */
static void crowd(void)
{
    TEN(TEN(MPI_Barrier(MPI_COMM_SELF); MPI_Barrier(MPI_COMM_SELF);))
}

static void write_file(void)
{
    mpiprof_region_begin("output");
    memory = memset(malloc(MEMORY_BYTES), 1, MEMORY_BYTES);
    int file = open("data", O_WRONLY | O_CREAT, 0600);
    if (write(file, memory, FILE_BYTES) != FILE_BYTES)
        abort();
    close(file);
    nap(50);
    mpiprof_region_end("output");
}

/* Naps between polls count as MPI only after the fact. */
static void poll_for_message(void)
{
    for (int has_come = 0; !has_come; nap(10))
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    MPI_Recv(message, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void lead(void)
{
    mark("start");
    MPI_Bcast(message, MESSAGE_BYTES, MPI_BYTE, 0, MPI_COMM_WORLD);
    early_work();
    mark("sleep");
    /* Between two checks, a wait for a core cannot be told to lie before a sleep. */
    MPI_Barrier(MPI_COMM_SELF);
    nap(200);
    mark("poll");
    MPI_Send(message, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    poll_for_message();
    mark("output");
    write_file();
    mark("late");
    late_work();
    mark("end");
    MPI_Send(message, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

static void follow(void)
{
    MPI_Bcast(message, MESSAGE_BYTES, MPI_BYTE, 0, MPI_COMM_WORLD);
    mark("wait");
    MPI_Recv(message, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* @long_wait */
    mark("nap");
    nap(200);
    mark("woken");
    MPI_Send(message, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_Recv(message, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* @late_site */
    mark("done");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        lead();
    else
        follow();
    crowd();
    mark(rank == 0 ? "hang0" : "hang1");
    if (argc > 1 && rank == 0)
        nap(100000);
    if (argc > 1)
        MPI_Recv(message, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* @hang */
    return MPI_Finalize();
}
