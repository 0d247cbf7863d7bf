/* Functions that end in an MPI call. Link with tail_helper.c. */
#include <mpi.h>

#define HELPER __attribute__((noinline)) static int

int total_elsewhere(int *value);

static int value;

HELPER meet(void)
{
    return MPI_Barrier(MPI_COMM_WORLD); /* @meet */
}

HELPER share(int root)
{
    return MPI_Bcast(&value, 1, MPI_INT, root, MPI_COMM_WORLD); /* @share */
}

HELPER share_from_first(int ranks)
{
    return share(ranks - 1);
}

HELPER rank_or_size(int wants_rank)
{
    if (wants_rank)
        return MPI_Comm_rank(MPI_COMM_WORLD, &value); /* @rank */
    return MPI_Comm_size(MPI_COMM_WORLD, &value);
}

HELPER test_world(void)
{
    return MPI_Topo_test(MPI_COMM_WORLD, &value); /* @world */
}

HELPER test_self(void)
{
    return MPI_Topo_test(MPI_COMM_SELF, &value);
}

HELPER test_either(int wants_world)
{
    return wants_world ? test_world() : test_self();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    meet();
    meet();
    share_from_first(argc);
    total_elsewhere(&value);
    for (volatile int round = 0; round < 2; round++)
        rank_or_size(round); /* @two_functions */
    test_either(argc);       /* @two_jumps */
    MPI_Finalize();
    return 0;
}
