/* Two Kokkos kernels, of which rank 0 alone runs the second. */
#include <Kokkos_Core.hpp>
#include <mpi.h>

enum { CELLS = 100000, STEPS = 20 };

static void advance(const Kokkos::View<double *> &cells, int rank)
{
    auto fill = KOKKOS_LAMBDA(int cell)
    {
        cells(cell) = cell;
    };
    Kokkos::parallel_for(CELLS, fill);
    // clang-format off
    Kokkos::parallel_for(rank == 0 ? CELLS : 0, KOKKOS_LAMBDA(int cell) { /* @lambda */
        for (int turn = 0; turn < 30; turn++) cells(cell) = 1 / (cells(cell) + turn + 1); /* @kernel */
    });
    // clang-format on
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Kokkos::initialize(argc, argv);
    {
        Kokkos::View<double *> cells("cells", CELLS);
        for (int step = 0; step < STEPS; step++) {
            advance(cells, rank);
            MPI_Barrier(MPI_COMM_WORLD); /* @barrier */
        }
    }
    Kokkos::finalize();
    MPI_Finalize();
}
