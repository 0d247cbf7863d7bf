/* The least that timing MPI_Send and MPI_Recv can cost: wrappers that only read the clock twice,
 * while MPI_Pcontrol has them on. */
#include "read_clock.h"

#include <mpi.h>

static int is_on;

int MPI_Pcontrol(const int level, ...)
{
    is_on = level;
    return MPI_SUCCESS;
}

static void read_clock_if_on(void)
{
    if (is_on)
        READ_CLOCK();
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    read_clock_if_on();
    int result = PMPI_Send(buf, count, datatype, dest, tag, comm);
    read_clock_if_on();
    return result;
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    read_clock_if_on();
    int result = PMPI_Recv(buf, count, datatype, source, tag, comm, status);
    read_clock_if_on();
    return result;
}
