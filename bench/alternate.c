/* Measures what the profile adds to an unchanged MPI program, more finely than whole runs can.
 *
 * Preloaded ahead of mpiprof, it cuts the run into pieces of PIECE_CALLS calls of MPI_Allreduce on
 * all ranks, which should span a whole number of the program's cycles. Of each four pieces in a
 * row, two are profiled and two have the profile stopped, in a random order. They share the
 * process's memory and the machine's state, which both differ between runs by more than the cost.
 * The change from one to the other is not timed. At exit rank 0 prints, for each four: pieces
 * profiled_s  profiled_s  stopped_s  stopped_s
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP = 4, MOST_GROUPS = 10000, WARM_UP_PIECES = 4 };

static __typeof__(MPI_Allreduce) *next_allreduce;
static long piece_calls, calls, piece = -WARM_UP_PIECES;
static int rank, order[GROUP] = {0, 1, 2, 3};
static double start_s, times_s[MOST_GROUPS][GROUP];

__attribute__((constructor)) static void start(void)
{
    const char *setting = getenv("PIECE_CALLS");
    piece_calls = setting ? strtol(setting, NULL, 10) : 0;
}

/* Every rank draws the same order. */
static void shuffle_order(void)
{
    static unsigned seed = 1;
    for (int last = GROUP - 1; last > 0; last--) {
        int other = rand_r(&seed) % (last + 1), kept = order[last];
        order[last] = order[other];
        order[other] = kept;
    }
}

static void begin_next_piece(MPI_Comm comm)
{
    PMPI_Barrier(comm);
    if (piece >= 0)
        times_s[piece / GROUP][order[piece % GROUP]] = PMPI_Wtime() - start_s;
    if (++piece < 0)
        return;
    if (piece % GROUP == 0)
        shuffle_order();
    PMPI_Comm_rank(comm, &rank);
    MPI_Pcontrol(order[piece % GROUP] < GROUP / 2);
    PMPI_Barrier(comm);
    start_s = PMPI_Wtime();
}

__attribute__((noinline)) static void count_call(MPI_Comm comm)
{
    if (!next_allreduce)
        next_allreduce = dlvsym(RTLD_NEXT, "MPI_Allreduce", "MPIPROF_1");
    int size, world_size;
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (size == world_size && ++calls == piece_calls && piece / GROUP < MOST_GROUPS) {
        calls = 0;
        begin_next_piece(comm);
    }
}

/* An optimised build jumps to the next definition, which so sees the program's return address. */
int MPI_Allreduce(const void *buf, void *sum, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    count_call(comm);
    return next_allreduce(buf, sum, count, type, op, comm);
}

__attribute__((destructor)) static void print_times(void)
{
    for (long group = 0; rank == 0 && group < piece / GROUP; group++) {
        const double *time_s = times_s[group];
        printf("pieces %.7f %.7f %.7f %.7f\n", time_s[0], time_s[1], time_s[2], time_s[3]);
    }
}
