/* The same program as bindings.F90, on 2 ranks. */
#include "check.h"

int main(void)
{
    int rank, keyval, values[10] = {0}, in[20], counts[] = {1, 1}, at[] = {0, 4};
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm comm;
    MPI_Init(NULL, NULL);                                                  /* @Init */
    MPI_Comm_rank(WORLD, &rank);                                           /* @Comm_rank */
    MPI_Comm_dup(WORLD, &comm);                                            /* @Comm_dup */
    MPI_Comm_set_name(comm, "solver");                                     /* @Comm_set_name */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, /* @Comm_create_keyval */
                           &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, NULL); /* @Comm_set_attr */
    for (int round = 0; round < 3; round++) {
        MPI_Irecv(in, 20, MPI_INT, !rank, 0, comm, &requests[0]);     /* @Irecv */
        MPI_Isend(values, 10, MPI_INT, !rank, 0, comm, &requests[1]); /* @Isend */
        MPI_Waitall(2, requests, statuses);                           /* @Waitall */
    }
    MPI_Waitall(0, requests, statuses);
    MPI_Sendrecv(values, 2, MPI_INT, !rank, 0, in, 20, MPI_INT, !rank, 0, comm, /* @Sendrecv */
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, values, 10, MPI_INT, MPI_SUM, comm);       /* @Allreduce */
    MPI_Bcast(values, 5, MPI_INT, 0, comm);                                /* @Bcast */
    MPI_Alltoallw(values, counts, at, types, in, counts, at, types, comm); /* @Alltoallw */
    MPI_Barrier(comm);                                                     /* @Barrier */
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 1);
    MPI_Comm_free(&comm); /* @Comm_free */
    MPI_Finalize();       /* @Finalize */
    return 0;
}
