// Prints the nanoseconds of a clock read, and of labels around no work. Each is the median of short
// batches. KOKKOS and NVTX say which headers there are.
#include "read_clock.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#ifdef KOKKOS
#include <Kokkos_Core.hpp>
#endif
#ifdef NVTX
#include <nvToolsExt.h>
#endif

template <typename Call> static void measure(const char *name, Call call)
{
    enum { BATCHES = 501, CALLS = 1024 };
    double ns[BATCHES];
    for (double &batch_ns : ns) {
        auto start = std::chrono::steady_clock::now();
        for (int count = 0; count < CALLS; count++)
            call();
        std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        batch_ns = taken.count() / CALLS;
    }
    std::nth_element(ns, ns + BATCHES / 2, ns + BATCHES);
    std::printf("%s %f\n", name, ns[BATCHES / 2]);
}

int main()
{
    measure("clock", [] { READ_CLOCK(); });
#ifdef KOKKOS
    Kokkos::initialize();
    const std::string label = "empty kernel";
    measure("kokkos_kernel", [&] { Kokkos::parallel_for(label, 1, [](int) {}); });
    Kokkos::finalize();
#endif
#ifdef NVTX
    measure("nvtx_push_pop", [] {
        nvtxRangePushA("empty range");
        nvtxRangePop();
    });
    measure("nvtx_start_end", [] { nvtxRangeEnd(nvtxRangeStartA("empty range")); });
    long step = 0;
    measure("nvtx_numbered", [&] {
        nvtxRangePushA(("step " + std::to_string(step++)).c_str());
        nvtxRangePop();
    });
#endif
}
