/* Types and communicators that are freed and made again, so that their handles come back with
 * other meanings. On 3 ranks. Prints how often a handle did come back. */
#include "check.h"

#include <unistd.h>

static char buffer[256];
static int rank;

static int reuse_types(void)
{
    int reused = 0;
    MPI_Datatype type, last = MPI_DATATYPE_NULL;
    for (int bytes = 1; bytes <= 10; bytes++) {
        MPI_Type_contiguous(bytes, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        /* expect 30 55 110 */
        MPI_Bcast(buffer, 1, type, 0, WORLD);
        reused += type == last;
        last = type;
        MPI_Type_free(&type);
    }
    return reused;
}

/* In round n, world rank n % 3 sends 10 bytes to the next, as local rank 0 to local rank 1. */
static int reuse_communicators(void)
{
    int reused = 0;
    MPI_Comm comm, last = MPI_COMM_NULL;
    for (int round = 0; round < 6; round++) {
        int local = (rank + 6 - round) % 3;
        MPI_Comm_split(WORLD, 0, local, &comm); /* @split */
        if (local == 0)
            MPI_Send(buffer, 10, MPI_BYTE, 1, 0, comm);
        if (local == 1)
            MPI_Recv(buffer, 10, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        reused += comm == last;
        last = comm;
        MPI_Comm_free(&comm);
    }
    return reused;
}

/* World rank 2 sends 7 bytes to world rank 1, late. The receive outlives its communicator. */
static void across_groups(void)
{
    MPI_Comm side, inter;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_split(WORLD, rank == 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 9, &inter);
    MPI_Comm_set_name(inter, "coast & <sea>");
    if (rank == 2) {
        usleep(200 * 1000);
        MPI_Send(buffer, 7, MPI_BYTE, 1, 0, inter);
    }
    if (rank == 1)
        MPI_Irecv(buffer, 99, MPI_BYTE, 0, 0, inter, &request);
    MPI_Comm_free(&inter);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* @wait */
    MPI_Comm_free(&side);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = world_rank();
    int types = reuse_types();
    printf("reused %d %d\n", types, reuse_communicators());
    across_groups();
    return MPI_Finalize();
}
