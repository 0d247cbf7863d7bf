/* One-sided calls, on 2 ranks, each with the other as its target. */
#include "check.h"

int main(int argc, char **argv)
{
    int *memory, out[8] = {0}, in[6][8];
    MPI_Win win;
    MPI_Request r[3];
    MPI_Status statuses[3];
    MPI_Init(&argc, &argv);
    int peer = !world_rank();
    MPI_Win_allocate(128 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    MPI_Win_lock_all(0, win);
    /* expect 2 24 0 */
    MPI_Put(out, 3, MPI_INT, peer, 0, 3, MPI_INT, win);
    /* expect 2 0 0 */
    MPI_Put(out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win);
    /* expect 2 0 32 */
    MPI_Get(in[0], 4, MPI_INT, peer, 8, 4, MPI_INT, win);
    /* expect 2 40 0 */
    MPI_Accumulate(out, 5, MPI_INT, peer, 16, 5, MPI_INT, MPI_SUM, win);
    /* expect 2 16 16 */
    MPI_Get_accumulate(out, 2, MPI_INT, in[1], 2, MPI_INT, peer, 24, 2, MPI_INT, MPI_SUM, win);
    /* expect 2 0 8 */
    MPI_Fetch_and_op(NULL, in[2], MPI_INT, peer, 32, MPI_NO_OP, win);
    /* expect 2 16 8 */
    MPI_Compare_and_swap(out, out + 1, in[3], MPI_INT, peer, 40, win);
    /* expect 2 48 0 */
    MPI_Rput(out, 6, MPI_INT, peer, 48, 6, MPI_INT, win, &r[0]);
    /* expect 2 0 56 */
    MPI_Rget(in[4], 7, MPI_INT, peer, 56, 7, MPI_INT, win, &r[1]);
    /* expect 2 0 16 */
    MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, in[5], 2, MPI_INT, peer, 64, 2, MPI_INT,
                        MPI_NO_OP, win, &r[2]);
    /* expect 2 0 0 */
    MPI_Waitall(3, r, statuses);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
