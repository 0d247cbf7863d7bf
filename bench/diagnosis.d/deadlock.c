/* Both ranks receive first, through one helper with two callers. */
#include <mpi.h>

static volatile double sink;

__attribute__((noinline)) static void receive(int from)
{
    double value;
    MPI_Recv(&value, 1, MPI_DOUBLE, from, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sink = value;
}

__attribute__((noinline)) static void exchange_halo(void)
{
    receive(1);
    sink++;
}

__attribute__((noinline)) static void migrate_particles(void)
{
    receive(0);
    sink++;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        exchange_halo();
    else
        migrate_particles();
    MPI_Finalize();
}
