/* Loses time inside a library. The argument says how: "work", "rest" or "steps". */
#include "tests/programs/libraries/solver.h"
#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <mpi.h>
#include <string.h>

static void kernel(int thread)
{
    BURN(thread ? 0.3 : 0.02) /* @kernel */
}

int main(int argc, char **argv)
{
    int rank;
    if (strcmp(argv[1], "work") == 0)
        solver_load(0.55); /* @load */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "work") == 0) {
        solver_for_each_thread(kernel); /* @threads */
    } else if (strcmp(argv[1], "rest") == 0) {
        solver_save(open("saved", O_WRONLY | O_CREAT, 0600)); /* @save */
        solver_pause(200000);                                 /* @pause */
    } else {
        for (int step = 0; step < 5; step++)
            solver_step(rank ? 0 : 0.05); /* @step */
    }
    MPI_Finalize();
}
