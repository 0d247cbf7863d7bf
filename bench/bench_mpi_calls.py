"""The cost of one MPI call, in clock reads, and whether it grows with what the job holds."""

import shutil
from typing import Dict, List

from measuring import Bench, Profiler, figures_by_name, heading, show, under

TARGET_READS = {"query": 0.6, "poll": 1.0, "collective": 3.0, "halo": 3.0, "pingpong": 3.5,
                "crowded": 3.0}


def added_reads(bench: Bench, mpi: str, profiler: Profiler) -> Dict[str, List[float]]:
    program = bench.compile(f"mpicc.{mpi}", "mpi_call_cost.c")
    reads: Dict[str, List[float]] = {}
    for _ in range(bench.rounds):
        figures = figures_by_name(bench.run([f"mpirun.{mpi}", "-np", "2", "-bind-to", "core",
                                             *under(profiler, program)]))
        clock_ns, = figures.pop("clock")
        for case, (_, _, added_ns) in figures.items():
            reads.setdefault(case, []).append(added_ns / clock_ns)
    return reads


def measure(bench: Bench) -> None:
    for mpi in ("openmpi", "mpich"):
        if not shutil.which(f"mpicc.{mpi}"):
            print(f"\nSkipped on {mpi}: mpicc.{mpi} is not installed.")
            continue
        for profiler in [bench.ours, *(bench.peers if mpi == "openmpi" else [])]:
            heading(f"Clock reads added per MPI call: {profiler.name} on {mpi}")
            for case, reads in added_reads(bench, mpi, profiler).items():
                show(case, reads, TARGET_READS.get(case) if profiler is bench.ours else None)
