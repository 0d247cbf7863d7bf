/* Spends 0.1 s in each kind of code that has to be named. */
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <string.h>

void other_file(void);

static inline __attribute__((always_inline)) void innermost(void)
{
    BURN(0.1); /* @innermost */
}

static inline __attribute__((always_inline)) void middle(void)
{
    innermost();
}

OWN_FRAME static void outer(void)
{
    middle();
}

OWN_FRAME static void namesake(void)
{
    BURN(0.1);
}

OWN_FRAME static void copy(void)
{
    static char from[1 << 22], to[sizeof from];
    void *(*volatile copier)(void *, const void *, size_t) = memcpy;
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;)
        copier(to, from, sizeof from); /* @memcpy */
}

OWN_FRAME static void read_clock(void)
{
    struct timespec now;
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;)
        for (int step = 0; step < 10000; step++)
            clock_gettime(CLOCK_MONOTONIC, &now); /* @clock */
}

OWN_FRAME static void meet(int times)
{
    for (int time = 0; time < times; time++)
        MPI_Barrier(MPI_COMM_WORLD); /* @site */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        outer();
        namesake();
        copy();
        read_clock();
    }
    meet(2); /* @twice */
    other_file();
    meet(3); /* @thrice */
    MPI_Finalize();
    return 0;
}
