/* Calls that fail or go to MPI_PROC_NULL, on 2 ranks. Only three messages of 8 bytes are sent,
 * and only one of them is received whole. */
#include "check.h"

static int out[4], in[4];

static void to_nobody(void)
{
    MPI_Request r[3];
    MPI_Status statuses[3];
    MPI_Message message;
    MPI_Send(out, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 4, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD, statuses);
    MPI_Isend(out, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[0]);
    MPI_Irecv(in, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[1]);
    MPI_Send_init(out, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &r[2]);
    MPI_Start(&r[2]);
    MPI_Waitall(3, r, statuses);
    MPI_Request_free(&r[2]);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, statuses);
    MPI_Mrecv(in, 4, MPI_INT, &message, statuses);
}

static void invalid(void)
{
    MPI_Request request;
    MPI_Status status;
    CHECK(MPI_Send(out, 4, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, -1, MPI_INT, 0, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 4, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 4, MPI_INT, 0, 0, MPI_COMM_NULL) != MPI_SUCCESS);
    CHECK(MPI_Irecv(in, 4, MPI_DATATYPE_NULL, 0, 0, WORLD, &request) != MPI_SUCCESS);
    CHECK(MPI_Isend(out, 4, MPI_INT, 0, 0, WORLD, NULL) != MPI_SUCCESS);
    CHECK(MPI_Bcast(in, 4, MPI_INT, 99, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Allreduce(out, in, 4, MPI_INT, MPI_OP_NULL, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Alltoallv(out, NULL, NULL, MPI_INT, in, NULL, NULL, MPI_INT, MPI_COMM_NULL) != 0);
    CHECK(MPI_Wait(NULL, &status) != MPI_SUCCESS);
#ifndef MPI_ABI /* MPICH converts the handles before it checks the array */
    int flag;
    CHECK(MPI_Waitall(2, NULL, &status) != MPI_SUCCESS);
    CHECK(MPI_Testany(1, NULL, &flag, &flag, &status) != MPI_SUCCESS);
#endif
    CHECK(MPI_Request_free(NULL) != MPI_SUCCESS);
    CHECK(MPI_Comm_dup(MPI_COMM_NULL, &(MPI_Comm){MPI_COMM_NULL}) != MPI_SUCCESS);
    CHECK(MPI_Comm_set_name(MPI_COMM_NULL, "none") != MPI_SUCCESS);
}

static void truncated(void)
{
    if (world_rank() == 0) {
        for (int tag = 0; tag < 3; tag++)
            MPI_Send(out, 2, MPI_INT, 1, tag, WORLD);
        return;
    }
    MPI_Request r[2];
    MPI_Status statuses[2];
    CHECK(MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Irecv(&in[0], 3, MPI_INT, 0, 1, WORLD, &r[0]);
    MPI_Irecv(&in[3], 1, MPI_INT, 0, 2, WORLD, &r[1]);
    CHECK(MPI_Waitall(2, r, statuses) != MPI_SUCCESS);
    MPI_Waitall(2, r, statuses);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    to_nobody();
    invalid();
    truncated();
    return MPI_Finalize();
}
