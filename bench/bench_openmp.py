"""The cost of one empty OpenMP construct, on each runtime."""

import shutil
from typing import Dict, List, Tuple

from measuring import BARE, Bench, figures_by_name, heading, show, under

RUNTIMES = {"libomp": "clang", "libgomp": "gcc"}
TARGET_RATIOS = {
    "libomp": {"parallel": 1.35, "barrier": 1.25, "critical": 1.7, "shared": 1.7, "task": 1.5},
    "libgomp": {"parallel": 1.35, "barrier": 1.25},
}
# Where a construct costs almost nothing, a ratio says little.
TARGET_READS = {
    "libomp": {"doacross": 1.0},
    "libgomp": {"critical": 2.0, "shared": 2.0, "doacross": 1.0, "task": 3.0},
}
# A virtual machine's cores move between cache groups, which changes a barrier's cost severalfold.
PAIRS_PER_ROUND = 3

Figures = Dict[str, List[float]]


def ratios_and_reads(bench: Bench, compiler: str) -> Tuple[Figures, Figures]:
    program = bench.compile(compiler, "omp_construct_cost.c", "-fopenmp")
    ratios: Figures = {}
    reads: Figures = {}
    for _ in range(bench.rounds * PAIRS_PER_ROUND):
        bare, profiled = (
            figures_by_name(bench.run(under(profiler, program), OMP_NUM_THREADS="2",
                                      OMP_PROC_BIND="true"))
            for profiler in (BARE, bench.ours))
        clock_ns, = bare.pop("clock")
        for case, (bare_ns,) in bare.items():
            profiled_ns, = profiled[case]
            ratios.setdefault(case, []).append(profiled_ns / bare_ns)
            reads.setdefault(case, []).append((profiled_ns - bare_ns) / clock_ns)
    return ratios, reads


def measure(bench: Bench) -> None:
    for runtime, compiler in RUNTIMES.items():
        if not shutil.which(compiler):
            print(f"\nSkipped on {runtime}: {compiler} is not installed.")
            continue
        ratios, reads = ratios_and_reads(bench, compiler)
        heading(f"An empty OpenMP construct on {runtime}")
        for case, target in TARGET_RATIOS[runtime].items():
            show(f"{case}, time over bare", ratios[case], target)
        for case, target in TARGET_READS.get(runtime, {}).items():
            show(f"{case}, clock reads added", reads[case], target)
