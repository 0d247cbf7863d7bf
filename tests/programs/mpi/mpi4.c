/* MPI-4's new ways to communicate, on 2 ranks. Built with HAS_MPI_4 where the MPI has them. */
#include "check.h"

#ifdef HAS_MPI_4
static int rank, out[32], in[32];

static void persistent_collective(void)
{
    MPI_Request request;
    /* expect 2 0 0 */
    MPI_Bcast_init(in, 5, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 3; round++) {
        /* expect 6 60 60 */
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 3, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 3, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        /* expect 4 96 96 */
        MPI_Start(&request);
        for (int part = 0; part < 4 && rank == 0; part++)
            /* expect 8 0 0 */
            MPI_Pready(part, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void both_ways_at_once(void)
{
    MPI_Request request;
    /* expect 2 48 48 */
    MPI_Isendrecv(out, 6, MPI_INT, !rank, 0, in, 6, MPI_INT, !rank, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* expect 2 16 16 */
    MPI_Isendrecv_replace(in, 2, MPI_INT, !rank, 0, !rank, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = world_rank();
    persistent_collective();
    partitioned();
    both_ways_at_once();
    return MPI_Finalize();
}
#endif
