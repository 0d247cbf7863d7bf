/* Calls that repeat often enough to take the quick wrappers, while one thing after another changes
 * under them. On 2 ranks. */
#include "check.h"

#include <mpiprof.h>

enum { REPEATS = 2000 };

static char out[256], in[256];
static int rank;

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not follow an array of requests
__attribute__((noinline)) static void shift(int count, MPI_Datatype type, int distance,
                                            MPI_Comm comm)
{
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    int peer = (own + distance) % size;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        MPI_Request requests[2];
        MPI_Irecv(in, count + 1, type, peer, 0, comm, &requests[0]);
        MPI_Isend(out, count, type, peer, 0, comm, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Bsend(out, count, type, peer, 1, comm);
        MPI_Recv(in, count + 1, type, MPI_ANY_SOURCE, 1, comm, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(comm);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void change_arguments(void)
{
    shift(1, MPI_INT, 1, WORLD);
    shift(3, MPI_INT, 1, WORLD);
    shift(0, MPI_INT, 1, WORLD);
    shift(3, MPI_SHORT, 1, WORLD);
    shift(3, MPI_SHORT, 0, WORLD);
}

static void change_profile(void)
{
    shift(1, MPI_CHAR, 1, WORLD);
    mpiprof_region_begin("inside");
    shift(2, MPI_CHAR, 1, WORLD);
    mpiprof_region_end("inside");
    shift(1, MPI_CHAR, 1, WORLD);
    mpiprof_stop();
    shift(100, MPI_CHAR, 1, WORLD);
    mpiprof_start();
    shift(1, MPI_CHAR, 1, WORLD);
}

/* Rank 1 sends to local rank 0 in both communicators, and in the second that is itself. */
static void reuse_handles(void)
{
    for (int is_alone = 0; is_alone < 2; is_alone++) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, is_alone * rank, 0, &comm);
        shift(5, MPI_CHAR, 1, comm);
        MPI_Comm_free(&comm);
    }
    for (int bytes = 20; bytes <= 40; bytes += 20) {
        MPI_Datatype type;
        MPI_Type_contiguous(bytes, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        shift(1, type, 1, WORLD);
        MPI_Type_free(&type);
    }
}

static void collectives(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (repeat == REPEATS / 4)
            MPI_Comm_set_name(comm, "renamed");
        /* expect 4000 20000 20000 */
        MPI_Bcast(in, 1 + repeat % 4, MPI_INT, repeat / 1000, comm);
        /* expect 4000 40000 20000 */
        MPI_Reduce(out, in, 1 + repeat % 4, MPI_INT, MPI_MAX, repeat / 1000, comm);
        /* expect 4000 8000 8000 */
        MPI_Allreduce(out, in, repeat % 2, MPI_INT, MPI_MAX, comm);
        /* expect 4000 0 0 */
        MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, comm);
    }
    MPI_Comm_free(&comm);
}

static void fail_at_last(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (volatile int left = REPEATS; left >= 0; left--) {
        /* expect 4002 16000 16000 */
        MPI_Scan(out, in, 1, MPI_INT, left ? MPI_MAX : MPI_OP_NULL, MPI_COMM_SELF);
    }
}

int main(int argc, char **argv)
{
    static char room[1 << 16];
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(room, sizeof room);
    rank = world_rank();
    change_arguments();
    change_profile();
    reuse_handles();
    collectives();
    fail_at_last();
    return MPI_Finalize();
}
