/* steps COUNT [hang|control]: numbered steps, in each of which a rank sends itself a message with
 * the step as its tag. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void take_steps(int first, int end)
{
    char out = 0, in;
    for (int step = first; step < end; step++)
        MPI_Sendrecv(&out, 1, MPI_BYTE, 0, step, &in, 1, MPI_BYTE, 0, step, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, count = atoi(argv[1]);
    const char *mode = argc > 2 ? argv[2] : "";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    take_steps(0, count);
    if (strcmp(mode, "control") == 0) {
        MPI_Pcontrol(2);
        take_steps(0, 3);
        MPI_Pcontrol(0);
        take_steps(3, 6);
        usleep(50000);
        MPI_Pcontrol(1);
        take_steps(6, 9);
    } else if (strcmp(mode, "hang") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Ssend(&count, 1, MPI_INT, 1 - rank, 42, MPI_COMM_WORLD); /* @hang */
    }
    MPI_Finalize();
}
