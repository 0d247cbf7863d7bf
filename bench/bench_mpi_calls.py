"""The cost of one MPI call, in clock reads, and whether it grows with what the job holds."""

import shutil
import statistics
from pathlib import Path
from typing import Dict, List, Sequence

from cost_table import CostTable, median_and_range
from measuring import Bench, Profiler, Word, figures_by_name, heading, show, under

TARGET_READS = {"query": 0.3, "poll": 0.4, "collective": 1.8, "broadcast": 1.8, "halo": 1.5,
                "pingpong": 2.2, "crowded": 1.5}
STOPPED_READS = 0.3
# For a derived type, Fortran or two threads.
MOST_OVER_PLAIN = 1.3
PLAIN, STOPPED, THREADS, FORTRAN = "Open MPI", "stopped", "two threads", "Fortran"

Figures = Dict[str, List[float]]


def added_ns(bench: Bench, command: Sequence[Word], rounds: int) -> Figures:
    """By case. A clock's line has one figure, its own cost."""
    added: Figures = {}
    for _ in range(rounds):
        for case, figures in figures_by_name(bench.run(command)).items():
            added.setdefault(case, []).append(figures[-1])
    return added


def show_reads(title: str, added: Figures, clock_ns: float) -> None:
    heading(f"Clock reads of {clock_ns:.1f} ns added per MPI call: {title}")
    for case, values in added.items():
        if case != "clock":
            show(case, [value / clock_ns for value in values])


def two_ranks(mpi: str) -> List[str]:
    return [f"mpirun.{mpi}", "-np", "2", "-bind-to", "core"]


def floor_library(bench: Bench, mpi: str = "openmpi") -> Path:
    """It must load the MPI, though it names none of its symbols."""
    return bench.compile(f"mpicc.{mpi}", "floor_wrappers.c", "-shared", "-fPIC", "-ldl",
                         "-Wl,--no-as-needed")


def preloaded_peers(bench: Bench) -> List[Profiler]:
    """A tracer would write gigabytes. The part `trace` measures it."""
    return [peer for peer in bench.peers if peer.library]


def commands(bench: Bench) -> Dict[str, List[Word]]:
    """The programs call through no PLT, as the bare side has none."""
    def c_program(mpi: str) -> Path:
        return bench.compile(f"mpicc.{mpi}", "mpi_call_cost.c", "-pthread", "-fno-plt", "-ldl")

    program, floor = c_program("openmpi"), f"FLOOR_LIBRARY={floor_library(bench)}"
    ours = under(bench.ours, program)
    found: Dict[str, List[Word]] = {
        PLAIN: [*two_ranks("openmpi"), "env", floor, *ours],
        THREADS: ["mpirun.openmpi", "-np", "1", "-bind-to", "none", "env", floor, *ours, "threads"]}
    if shutil.which("mpif90.openmpi") and shutil.which("gfortran"):
        fortran = bench.compile("mpif90.openmpi", "mpi_call_cost.F90", "-ffree-line-length-none")
        found[FORTRAN] = [*two_ranks("openmpi"), *under(bench.ours, fortran)]
    else:
        print("\nSkipped Fortran: it needs mpif90.openmpi and gfortran.")
    if shutil.which("mpicc.mpich"):
        found["MPICH"] = [*two_ranks("mpich"), "env",
                          f"FLOOR_LIBRARY={floor_library(bench, 'mpich')}",
                          *under(bench.ours, c_program("mpich"))]
    else:
        print("\nSkipped MPICH: it needs mpicc.mpich.")
    found[STOPPED] = [*two_ranks("openmpi"), "env", "MPIPROF_PAUSED=on", *ours]
    for peer in preloaded_peers(bench):
        found[peer.name] = [*two_ranks("openmpi"), *under(peer, program)]
    return found


def measure(bench: Bench) -> None:
    """The variants take turns, since the machine's speed drifts."""
    variants = commands(bench)
    runs: Dict[str, List[Figures]] = {name: [] for name in variants}
    for _ in range(bench.rounds):
        for name, command in variants.items():
            runs[name].append(figures_by_name(bench.run(command)))
    clock_ns = statistics.median(run["clock"][0] for run in runs[PLAIN])

    def reads(variant: str, case: str, column: int = -1) -> List[float]:
        return [run[case][column] / clock_ns for run in runs[variant]]

    def target(variant: str, case: str) -> float:
        if variant == STOPPED:
            return STOPPED_READS
        if case == "derived":
            return MOST_OVER_PLAIN * statistics.median(reads(variant, "broadcast"))
        if variant in (THREADS, FORTRAN):
            return MOST_OVER_PLAIN * statistics.median(reads(PLAIN, case))
        return TARGET_READS[case]

    peers = [peer.name for peer in preloaded_peers(bench)]
    table = CostTable(f"Clock reads of {clock_ns:.1f} ns added to an MPI call", peers, digits=2)
    for variant in (name for name in variants if name not in peers):
        for case in (name for name in runs[variant][0] if name != "clock"):
            has_floor = variant not in (FORTRAN, STOPPED)
            table.add(f"{variant}: {case}", median_and_range(reads(variant, case)),
                      target(variant, case),
                      statistics.median(reads(variant, case, -2)) if has_floor else None,
                      {peer: statistics.median(reads(peer, case))
                       for peer in peers if variant == PLAIN})
