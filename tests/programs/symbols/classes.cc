// MPI calls in a template's method, in a function with no linkage, and through the C++ bindings.
#include <mpi.h>

namespace mesh
{
template <typename Cell> struct Grid {
    Cell cell{};

    __attribute__((noinline)) Cell share()
    {
        MPI_Bcast(&cell, sizeof cell, MPI_BYTE, 0, MPI_COMM_WORLD); // @method
        return cell;
    }
};

static int total(int part)
{
    MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @static
    return part;
}
} // namespace mesh

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    mesh::Grid<int> grid;
    int sum = mesh::total(grid.share());
#ifdef MPIPP_H
    MPI::Intracomm world;
    world = MPI_COMM_WORLD;
    world.MPI::Comm::Barrier(); // @binding
#endif
    MPI_Finalize();
    return sum;
}
