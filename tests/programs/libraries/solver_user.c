/* Loses time inside a library. With an argument, it does so on one rank and in every other way. */
#include "tests/programs/libraries/solver.h"
#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <mpi.h>

static void kernel(int thread)
{
    BURN(thread ? 0.3 : 0.02) /* @kernel */
}

int main(int argc, char **argv)
{
    int rank;
    if (argc > 1)
        solver_load(0.55); /* @load */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1) {
        solver_for_each_thread(kernel);                       /* @threads */
        solver_save(open("saved", O_WRONLY | O_CREAT, 0600)); /* @save */
        solver_pause(500000);                                 /* @pause */
    } else {
        for (int step = 0; step < 5; step++)
            solver_step(rank ? 0 : 0.05); /* @step */
    }
    MPI_Finalize();
}
