/* Every way of passing a message, on 3 ranks. The tag says which it is, and a message has as many
 * bytes as its tag. */
#include <mpi.h>

static char out[256], in[4][256];
static int rank;

static void pass_on(MPI_Comm comm, int tag)
{
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, tag, MPI_BYTE, (own + 1) % size, tag, in[0], 256, MPI_BYTE, MPI_ANY_SOURCE,
                 tag, comm, MPI_STATUS_IGNORE);
}

static void from_0_to_1(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request request;
    MPI_Message message;
    int done = 0;
    if (rank == 0) {
        for (int tag = 1; tag <= 5; tag++)
            MPI_Send(out, tag, MPI_BYTE, 1, tag, world); /* @send */
        MPI_Send(out, 1, MPI_BYTE, MPI_PROC_NULL, 99, world);
        MPI_Issend(out, 6, MPI_BYTE, 1, 6, world, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(in[0], 256, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
        MPI_Probe(0, 2, world, MPI_STATUS_IGNORE);
        MPI_Recv(in[0], 256, MPI_BYTE, 0, 2, world, MPI_STATUS_IGNORE);
        MPI_Mprobe(MPI_ANY_SOURCE, 3, world, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in[0], 256, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        while (!done)
            MPI_Improbe(0, 4, world, &done, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(in[0], 256, MPI_BYTE, &message, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Irecv(in[0], 256, MPI_BYTE, 0, MPI_ANY_TAG, world, &request);
        for (done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Recv(in[0], 256, MPI_BYTE, 0, 6, world, MPI_STATUS_IGNORE);
        MPI_Recv(in[0], 256, MPI_BYTE, MPI_PROC_NULL, 99, world, MPI_STATUS_IGNORE);
    }
}

static void in_vain(void)
{
    MPI_Request request;
    int done;
    MPI_Irecv(in[0], 256, MPI_BYTE, MPI_ANY_SOURCE, 77, MPI_COMM_WORLD, &request);
    for (int poll = 0; poll < 200; poll++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* @polls */
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Send_init(out, 7, MPI_BYTE, (rank + 1) % 3, 7, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(in[0], 256, MPI_BYTE, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, &requests[1]);
    for (int start = 0; start < 3; start++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Its ranks are the world's in reverse, and it is freed before the receive ends. */
static void reversed(void)
{
    MPI_Comm comm;
    MPI_Request requests[2];
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    MPI_Comm_set_name(comm, "reversed");
    pass_on(comm, 8);
    MPI_Bcast(in[1], 40, MPI_BYTE, 0, comm);
    MPI_Irecv(in[0], 256, MPI_BYTE, MPI_ANY_SOURCE, 9, comm, &requests[0]);
    MPI_Isend(out, 9, MPI_BYTE, (2 - rank + 1) % 3, 9, comm, &requests[1]);
    MPI_Comm_free(&comm);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* The ranks first use them in different orders. */
static void duplicates(void)
{
    MPI_Comm comms[2];
    MPI_Request requests[4];
    for (int each = 0; each < 2; each++)
        MPI_Comm_idup(MPI_COMM_WORLD, &comms[each], &requests[each]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int turn = 0; turn < 2; turn++) {
        int each = (turn + rank) % 2;
        MPI_Irecv(in[each], 256, MPI_BYTE, (rank + 2) % 3, 10 + each, comms[each], &requests[each]);
        MPI_Isend(out, 10 + each, MPI_BYTE, (rank + 1) % 3, 10 + each, comms[each],
                  &requests[2 + each]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Between rank 0 and the other two. */
static void between_groups(void)
{
    MPI_Comm own, inter;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &own);
    MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, rank ? 0 : 1, 50, &inter);
    if (rank == 2)
        MPI_Send(out, 12, MPI_BYTE, 0, 12, inter);
    if (rank == 0) {
        MPI_Irecv(in[0], 256, MPI_BYTE, MPI_ANY_SOURCE, 12, inter, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Ibcast(in[0], 24, MPI_BYTE, rank ? 0 : MPI_ROOT, inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    from_0_to_1();
    MPI_Barrier(MPI_COMM_WORLD);
    in_vain();
    persistent();
    reversed();
    duplicates();
    between_groups();
    MPI_Gather(out, 16, MPI_BYTE, in, 16, MPI_BYTE, 1, MPI_COMM_WORLD);
    MPI_Finalize();
}
