/* Works and calls MPI. With an argument, it is then killed. */
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <signal.h>

OWN_FRAME static void spin(void)
{
    BURN(0.05); /* @hot */
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    spin();
    MPI_Barrier(MPI_COMM_WORLD); /* @mpi */
    if (argc > 1)
        raise(SIGKILL);
    return MPI_Finalize();
}
