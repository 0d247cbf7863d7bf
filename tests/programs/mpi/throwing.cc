// An error handler that throws through the profiler's wrapper, and a global that ends MPI.
#include <mpi.h>

#include <cstdio>
#include <stdexcept>

namespace solver
{
struct Environment {
    ~Environment()
    {
        MPI_Finalize();
    }
} environment;

template <typename Value> __attribute__((noinline)) Value total(Value value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // @total
    return value;
}

void raise(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("caught");
}
} // namespace solver

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(solver::raise, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(&argc, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (const std::runtime_error &error) {
        std::printf("%s %d\n", error.what(), solver::total(argc));
    }
}
