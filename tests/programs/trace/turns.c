/* Two ranks exchange a halo after work of random length, so that they take turns to be late. */
#include "../openmp/planted.h"

#include <mpi.h>

enum { BYTES = 500000, STEPS = 300, MOST_WORK_NS = 600000 };

static char sent[BYTES], received[BYTES];
static int rank;

static void step(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    memset(sent, rank, BYTES);
    for (long end_ns = now_ns() + (long)(MOST_WORK_NS * drand48()); now_ns() < end_ns;)
        ;
    MPI_Irecv(received, BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    srand48(rank + 1);
    for (int count = 0; count < STEPS; count++)
        step();
    MPI_Finalize();
    return 0;
}
