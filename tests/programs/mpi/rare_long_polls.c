/* In each of ROUNDS rounds, both ranks poll 300,000 times, and a poll runs a reduction that takes
 * 10 ms. Rank 0 prints the seconds that its reductions took. For 2 ranks. */
#include "../sampling/burn.h"
#include "check.h"

static double reducing_s;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void slow_reduction(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)in, (void)in_out, (void)count, (void)type;
    reducing_s -= cpu_seconds();
    BURN(0.01)
    reducing_s += cpu_seconds();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Op slow;
    MPI_Op_create(slow_reduction, 1, &slow);
    for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
        int value = 0, found;
        MPI_Request reduction;
        for (int n = 0; n < 300000; n++) {
            if (n == 200000)
                MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, slow, WORLD, &reduction);
            MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
        }
        MPI_Wait(&reduction, MPI_STATUS_IGNORE);
    }
    if (world_rank() == 0)
        printf("%f\n", reducing_s);
    return MPI_Finalize();
}
