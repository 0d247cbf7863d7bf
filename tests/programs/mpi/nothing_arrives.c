/* Receives that bring no bytes though their calls may succeed, on 2 ranks. */
#include "check.h"

static int out[2], in[2];

static void truncated_persistent(int way)
{
    if (world_rank() == 0) {
        MPI_Send(out, 2, MPI_INT, 1, way, WORLD);
        return;
    }
    MPI_Request request;
    MPI_Status status;
    MPI_Recv_init(in, 1, MPI_INT, 0, way, WORLD, &request);
    MPI_Start(&request);
    if (way == 0)
        MPI_Wait(&request, &status);
    if (way == 1)
        MPI_Waitall(1, &request, &status);
    for (int done = way != 2, index; !done;)
        if (MPI_Testany(1, &request, &index, &done, &status) != MPI_SUCCESS)
            break;
    MPI_Wait(&request, &status);
}

/* Open MPI's own neighbourhood collectives crash on such a graph. */
static void graph_with_absent_neighbours(void)
{
#ifdef MPICH
    int peer = 1 - world_rank(), weights[] = {1, 1};
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(WORLD, 2, (int[]){MPI_PROC_NULL, peer}, weights, 2,
                                   (int[]){peer, MPI_PROC_NULL}, weights, MPI_INFO_NULL, 0, &graph);
    MPI_Neighbor_alltoallv(out, (int[]){1, 2}, (int[]){0, 0}, MPI_INT, in, (int[]){2, 1},
                           (int[]){0, 0}, MPI_INT, graph);
#endif
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (int way = 0; way < 3; way++)
        truncated_persistent(way);
    graph_with_absent_neighbours();
    return MPI_Finalize();
}
