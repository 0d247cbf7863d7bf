/* Large-count calls, which count under the plain names. On 2 ranks. */
#include "check.h"

#if MPI_VERSION >= 4
int main(int argc, char **argv)
{
    int out[8] = {0}, in[8];
    MPI_Init(&argc, &argv);
    int rank = world_rank();
    /* expect 2 24 24 */
    MPI_Sendrecv_c(out, 3, MPI_INT, !rank, 0, in, 8, MPI_INT, !rank, 0, WORLD, MPI_STATUS_IGNORE);
    /* expect 2 20 40 */
    MPI_Allgatherv_c(out, rank + 2, MPI_INT, in, (MPI_Count[]){2, 3}, (MPI_Aint[]){0, 4}, MPI_INT,
                     WORLD);
    MPI_Count integers, addresses, large, types;
    int combiner;
    /* expect 2 0 0 */
    MPI_Type_get_envelope_c(MPI_INT, &integers, &addresses, &large, &types, &combiner);
    CHECK(combiner == MPI_COMBINER_NAMED);
    return MPI_Finalize();
}
#endif
