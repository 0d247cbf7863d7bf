/* Each rank passes 100 ints to the next, 5 times. Rank 0 then keeps the others waiting at a
 * barrier. The first argument is the exit status. */
#include "check.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, out[100] = {0}, in[200], sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    /* On UCX, MPICH 5.0.2 and MVAPICH 4.1 can miss a wildcard's message from another host. */
    int source = getenv("NO_WILDCARDS") ? (rank + size - 1) % size : MPI_ANY_SOURCE;
    for (int round = 0; round < 5; round++) {
        MPI_Request request;
        out[0] = rank;
        MPI_Irecv(in, 200, MPI_INT, source, 0, WORLD, &request);  /* @receive */
        MPI_Send(out, 100, MPI_INT, (rank + 1) % size, 0, WORLD); /* @send */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (rank == 0 && getenv("LATE_MS"))
        usleep(1000 * (useconds_t)strtol(getenv("LATE_MS"), NULL, 10));
    double start_s = PMPI_Wtime();
    MPI_Barrier(WORLD); /* @barrier */
    if (getenv("LATE_MS"))
        printf("waited %d %f\n", rank, PMPI_Wtime() - start_s);
    MPI_Reduce(in, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
    if (rank == 0)
        printf("sum %d\n", sum);
    MPI_Finalize();
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
