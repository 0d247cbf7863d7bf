/* Leaves one state file. */
#include <mpi.h>
#include <signal.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return raise(SIGKILL);
}
