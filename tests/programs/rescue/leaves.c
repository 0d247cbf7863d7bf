/* After 7 barriers, runs the second argument as a command, and ends as the first one says. */
#include "../mpi/check.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 6; round++)
        MPI_Barrier(WORLD);
    if (argc > 2 && world_rank() == 0)
        CHECK(system(argv[2]) == 0); // NOLINT(cert-env33-c): the test's own words
    MPI_Barrier(WORLD);
    if (strcmp(argv[1], "abort") == 0)
        MPI_Abort(WORLD, 0);
    if (strcmp(argv[1], "kill") == 0)
        raise(SIGKILL);
    return strcmp(argv[1], "exit") == 0 ? 0 : MPI_Finalize();
}
