/* A hundred steps, and one change that the argument names:
 *
 *     late     the last fifth of the steps take 16 times as long on rank 1
 *     lateall  the same on all ranks
 *     startup  rank 0 works alone before the first step
 *     hang     as lateall, and then the job hangs
 *
 * The change lies between two marks, which are one step's work apart. */
#include "tests/programs/timeline/marks.h"

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

enum { STEPS = 100, FIRST_SLOW_STEP = 80, STEP_MS = 2, SLOW_STEP_MS = 16 * STEP_MS };

__attribute__((noinline)) static void compute(void)
{
    WORK(STEP_MS); /* @compute */
}

__attribute__((noinline)) static void refine(void)
{
    WORK(SLOW_STEP_MS - STEP_MS); /* @refine */
}

__attribute__((noinline)) static void read_mesh(void)
{
    WORK(400); /* @mesh */
}

int main(int argc, char **argv)
{
    int rank;
    double value = 1, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool starts_slowly = strcmp(argv[1], "startup") == 0;
    bool slows = !starts_slowly && (rank == 1 || strcmp(argv[1], "late") != 0);
    if (starts_slowly && rank == 0) {
        read_mesh();
        mark("change");
    }
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); /* @broadcast */
    for (int step = 0; step < STEPS; step++) {
        if (rank == 0 && !starts_slowly && step == FIRST_SLOW_STEP)
            mark("change");
        compute();
        if (rank == 1 && step == (starts_slowly ? 0 : FIRST_SLOW_STEP))
            mark("changed");
        if (slows && step >= FIRST_SLOW_STEP)
            refine();
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* @sum */
    }
    if (strcmp(argv[1], "hang") == 0) {
        mark(rank == 0 ? "hang0" : "hang1");
        MPI_Recv(&sum, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
