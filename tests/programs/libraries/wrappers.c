/* Thin wrappers round MPI, sleep and write, each with a caller that loses much time and one that
 * loses little. The argument says which wrapper is the flaw. */
#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#ifndef WRAPPER
#define WRAPPER __attribute__((noinline))
#endif

enum { STEPS = 10 };

static char block[1 << 20];
static volatile long done;

static WRAPPER void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* @meet */
}

static WRAPPER void nap(unsigned microseconds)
{
    done += usleep(microseconds); /* @nap */
}

static WRAPPER void put(int file, size_t bytes)
{
    done += pwrite(file, block, bytes, 0); /* @put */
}

__attribute__((noinline)) static void solve(int rank)
{
    if (rank == 0)
        BURN(0.03) /* @work */
    meet();        /* @waits */
    done++;
}

__attribute__((noinline)) static void back_off(void)
{
    nap(30000); /* @sleeps */
    done++;
}

__attribute__((noinline)) static void save(int file)
{
    for (int turn = 0; turn < 100; turn++)
        put(file, sizeof block); /* @writes */
    done++;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int file = open("saved", O_WRONLY | O_CREAT, 0600);
    for (int step = 0; step < STEPS; step++) {
        meet();
        nap(1);
        put(file, 1);
        if (strcmp(argv[1], "mpi") == 0)
            solve(rank);
        else if (strcmp(argv[1], "sleep") == 0)
            back_off();
        else
            save(file);
    }
    MPI_Finalize();
}
