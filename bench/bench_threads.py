"""The cost of starting and ending 10,000 threads that are all alive at once."""

from typing import Dict, List

from measuring import BARE, Bench, figures_by_name, heading, show, under

TARGET_RATIO = 2
CASES: Dict[str, List[str]] = {"no MPI call": [], "an MPI call in each": ["mpi"]}


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "thread_cost.c", "-pthread")
    heading("Time to start and end 10,000 threads, over the time without the profiler")
    for name, arguments in CASES.items():
        ratios: Dict[str, List[float]] = {"wall": [], "cpu": []}
        for _ in range(bench.rounds):
            bare, profiled = (
                figures_by_name(bench.run(["mpirun.openmpi", "-np", "1",
                                           *under(profiler, program, *arguments)]))
                for profiler in (BARE, bench.ours))
            for clock, values in ratios.items():
                values.append(profiled[clock][0] / bare[clock][0])
        for clock, values in ratios.items():
            show(f"{name}, {clock} time", values, TARGET_RATIO)
