/* Every collective, on 3 ranks. Arguments that are not significant on a rank are null there. */
#include "check.h"

#define NO_TYPE MPI_DATATYPE_NULL

static int rank, out[64], in[64];
static const int counts[] = {1, 2, 3}, at[] = {0, 8, 16};

static void rooted(void)
{
    int root = rank == 1;
    MPI_Datatype root_type = root ? MPI_INT : NO_TYPE, other_type = root ? NO_TYPE : MPI_INT;
    const int *root_counts = root ? counts : NULL, *root_at = root ? at : NULL;
    int junk = root ? -7 : 2, root_count = root ? 2 : -7;
    /* expect 3 40 80 */
    MPI_Bcast(in, 10, MPI_INT, 1, WORLD);
    /* expect 3 60 20 */
    MPI_Reduce(root ? MPI_IN_PLACE : out, root ? in : NULL, 5, MPI_INT, MPI_SUM, 1, WORLD);
    /* expect 3 24 24 */
    MPI_Gather(out, 2, MPI_INT, in, root_count, root_type, 1, WORLD);
    /* expect 3 24 24 */
    MPI_Gather(root ? MPI_IN_PLACE : out, junk, other_type, in, root_count, root_type, 1, WORLD);
    /* expect 3 24 24 */
    MPI_Gatherv(root ? MPI_IN_PLACE : out, root ? -7 : rank + 1, other_type, in, root_counts,
                root_at, root_type, 1, WORLD);
    /* expect 3 24 24 */
    MPI_Scatter(out, root_count, root_type, root ? MPI_IN_PLACE : in, junk, other_type, 1, WORLD);
    /* expect 3 24 24 */
    MPI_Scatterv(out, root_counts, root_at, root_type, in, rank + 1, MPI_INT, 1, WORLD);
}

static void among_all(void)
{
    const int mine[] = {rank + 1, rank + 1, rank + 1}, ones[] = {1, 1, 1};
    const int symmetric[] = {rank, rank + 1, rank + 2};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
    /* expect 3 0 0 */
    MPI_Barrier(WORLD);
    /* expect 3 48 48 */
    MPI_Allreduce(MPI_IN_PLACE, in, 4, MPI_INT, MPI_SUM, WORLD);
    /* expect 3 24 24 */
    MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    /* expect 3 24 16 */
    MPI_Exscan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    /* expect 3 72 24 */
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    /* expect 3 180 60 */
    MPI_Reduce_scatter_block(MPI_IN_PLACE, in, 5, MPI_INT, MPI_SUM, WORLD);
    /* expect 3 24 72 */
    MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    /* expect 3 24 72 */
    MPI_Allgather(MPI_IN_PLACE, -7, NO_TYPE, in, 2, MPI_INT, WORLD);
    /* expect 3 24 72 */
    MPI_Allgatherv(MPI_IN_PLACE, -7, NO_TYPE, in, counts, at, MPI_INT, WORLD);
    /* expect 3 72 72 */
    MPI_Alltoall(MPI_IN_PLACE, -7, NO_TYPE, in, 2, MPI_INT, WORLD);
    /* expect 3 72 72 */
    MPI_Alltoallv(out, counts, at, MPI_INT, in, mine, at, MPI_INT, WORLD);
    /* expect 3 72 72 */
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, symmetric, at, MPI_INT, WORLD);
    /* expect 3 39 39 */
    MPI_Alltoallw(out, ones, at, types, in, ones, at, my_types, WORLD);
}

static void nonblocking(void)
{
    static int ins[8][16];
    MPI_Request requests[8];
    MPI_Status statuses[8];
    /* expect 3 0 0 */
    MPI_Ibarrier(WORLD, &requests[0]);
    /* expect 3 12 24 */
    MPI_Ibcast(ins[1], 3, MPI_INT, 2, WORLD, &requests[1]);
    /* expect 3 36 12 */
    MPI_Ireduce(out, ins[2], 3, MPI_INT, MPI_SUM, 0, WORLD, &requests[2]);
    /* expect 3 36 36 */
    MPI_Iallreduce(out, ins[3], 3, MPI_INT, MPI_SUM, WORLD, &requests[3]);
    /* expect 3 12 12 */
    MPI_Igather(out, 1, MPI_INT, ins[4], 1, MPI_INT, 0, WORLD, &requests[4]);
    /* expect 3 24 24 */
    MPI_Iscatterv(out, counts, at, MPI_INT, ins[5], rank + 1, MPI_INT, 0, WORLD, &requests[5]);
    /* expect 3 36 36 */
    MPI_Ialltoall(out, 1, MPI_INT, ins[6], 1, MPI_INT, WORLD, &requests[6]);
    /* expect 3 12 8 */
    MPI_Iexscan(out, ins[7], 1, MPI_INT, MPI_SUM, WORLD, &requests[7]);
    /* expect 3 0 0 */
    MPI_Waitall(8, requests, statuses);
}

/* Ranks 0 and 1 face rank 2. */
static void across_groups(void)
{
    MPI_Comm side, inter;
    int alone = rank == 2;
    MPI_Comm_split(WORLD, alone, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, alone ? 0 : 2, 9, &inter);
    int root_0 = alone ? 0 : (rank == 0 ? MPI_ROOT : MPI_PROC_NULL), root_2 = alone ? MPI_ROOT : 0;
    /* expect 3 40 40 */
    MPI_Bcast(in, 10, MPI_INT, root_0, inter);
    /* expect 3 40 20 */
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, root_2, inter);
    /* expect 3 24 24 */
    MPI_Gather(out, 3, MPI_INT, in, 3, MPI_INT, root_2, inter);
    /* expect 3 12 12 */
    MPI_Scatter(out, 3, MPI_INT, in, 3, MPI_INT, root_0, inter);
    /* expect 3 12 16 */
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, inter);
    /* expect 3 16 16 */
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void neighbours(void)
{
    MPI_Comm line, graph, star;
    MPI_Request request;
    /* The line's two ends have one neighbour each. */
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    /* expect 3 24 32 */
    MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line);
    /* expect 3 48 48 */
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, line);
    /* expect 3 24 24 */
    MPI_Ineighbor_alltoallv(out, counts, at, MPI_INT, in, (int[]){2, 1}, at, MPI_INT, line,
                            &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Graph_create(WORLD, 3, (int[]){2, 4, 6}, (int[]){1, 2, 0, 2, 0, 1}, 0, &graph);
    /* expect 3 12 24 */
    MPI_Neighbor_allgatherv(out, 1, MPI_INT, in, (int[]){1, 1}, at, MPI_INT, graph);

    /* Rank 0 sends to both the others, who send to nobody. */
    const int weights[] = {1, 1};
    const MPI_Aint offsets[] = {0, 16};
    const MPI_Datatype sent[] = {MPI_INT, MPI_DOUBLE}, taken[] = {sent[rank == 2], MPI_INT};
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){0}, weights, rank ? 0 : 2,
                                   (int[]){1, 2}, weights, MPI_INFO_NULL, 0, &star);
    /* expect 3 20 40 */
    MPI_Neighbor_allgather(out, 5, MPI_INT, in, 5, MPI_INT, star);
    /* expect 3 12 12 */
    MPI_Neighbor_alltoallw(out, weights, offsets, sent, in, weights, offsets, taken, star);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = world_rank();
    rooted();
    among_all();
    nonblocking();
    across_groups();
    neighbours();
    return MPI_Finalize();
}
