// Kokkos's kernels and regions, some before MPI_Init. With "own", it sets a hook itself.
#include "bounds.h"

#include <Kokkos_Core.hpp>
#include <mpi.h>

namespace physics
{
struct Tag {
};

template <typename Real> struct Functor {
    void operator()(Tag, int) const
    {
    }
};
} // namespace physics

static void own_hook(const char *name)
{
    printf("own hook %s\n", name);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "own") == 0)
        Kokkos::Tools::Experimental::set_push_region_callback(own_hook);
    Kokkos::initialize(argc, argv);
    Kokkos::parallel_for("early", 1, [](int) { nap(); });
    MPI_Init(&argc, &argv);
    bounds solve = {0, 0};
    long sum = 0;
    for (int step = 0; step < 3; step++) {
        BEGIN(solve, Kokkos::Profiling::pushRegion("solve"));
        Kokkos::parallel_for("stencil", 1, [](int) { nap(); });
        Kokkos::parallel_reduce(
            "norm", 10, [](int index, long &part) { part += index; }, sum);
        Kokkos::parallel_scan("offsets", 10, [](int, long &part, bool) { part++; });
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        END(solve, Kokkos::Profiling::popRegion());
    }
    Kokkos::parallel_for(1, [](int) {});
    Kokkos::parallel_for(Kokkos::RangePolicy<physics::Tag>(0, 1), physics::Functor<double>());
    Kokkos::Profiling::popRegion();
    SHOW(solve);
    printf("variables %d\n", getenv("KOKKOS_PROFILE_LIBRARY") || getenv("KOKKOS_TOOLS_LIBS"));
    MPI_Finalize();
    Kokkos::finalize();
}
