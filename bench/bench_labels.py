"""What the profiler adds to an empty Kokkos kernel and to an empty NVTX range."""

from pathlib import Path

from measuring import BARE, SOURCES, Bench, figures_by_name, heading, show, under

KOKKOS_HEADERS = Path("/usr/include/trilinos")
# Two of them are the clock's own, at the begin and the end.
TARGET_READS = {"kokkos_kernel": 6, "nvtx_push_pop": 6}


def measure(bench: Bench) -> None:
    flags = []
    if (KOKKOS_HEADERS / "Kokkos_Core.hpp").exists():
        flags += ["-DKOKKOS", f"-I{KOKKOS_HEADERS}", "-ltrilinos_kokkoscore"]
    else:
        print("Skipped Kokkos: install libtrilinos-kokkos-dev.")
    nvtx_headers = next(SOURCES.parent.glob("build/nvtx/targets/*/include/nvtx3"), None)
    if nvtx_headers:
        flags += ["-DNVTX", f"-I{nvtx_headers}", "-ldl"]
    else:
        print("Skipped NVTX: tests/run installs its headers.")
    program = bench.compile("g++", "label_cost.cc", *flags)
    rounds = [[figures_by_name(bench.run(under(profiler, program)))
               for profiler in (BARE, bench.ours)] for _ in range(bench.rounds)]
    heading("Clock reads that the profiler adds to a label's begin and end")
    for name in list(rounds[0][0])[1:]:
        show(name, [(ours[name][0] - bare[name][0]) / bare["clock"][0] for bare, ours in rounds],
             TARGET_READS.get(name))
