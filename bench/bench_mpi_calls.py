"""The cost of one MPI call, in clock reads, and whether it grows with what the job holds."""

import shutil
import statistics
from typing import Dict, List, Sequence

from measuring import Bench, Profiler, Word, figures_by_name, heading, show, under

TARGET_READS = {"query": 0.3, "poll": 0.4, "collective": 1.8, "halo": 1.5, "pingpong": 2.2,
                "crowded": 1.5}
ALLOWED_ELSEWHERE = 0.5

Figures = Dict[str, List[float]]


def added_ns(bench: Bench, command: Sequence[Word], rounds: int) -> Figures:
    """By case. A clock's line has one figure, its own cost."""
    added: Figures = {}
    for _ in range(rounds):
        for case, figures in figures_by_name(bench.run(command)).items():
            added.setdefault(case, []).append(figures[-1])
    return added


def show_reads(title: str, added: Figures, clock_ns: float, targets: Dict[str, float]) -> None:
    heading(f"Clock reads of {clock_ns:.1f} ns added per MPI call: {title}")
    for case, values in added.items():
        if case != "clock":
            show(case, [value / clock_ns for value in values], targets.get(case))


def measure_on(bench: Bench, mpi: str, peers: List[Profiler], allowed: float) -> None:
    def targets(extra: float) -> Dict[str, float]:
        return {case: reads + extra for case, reads in TARGET_READS.items()}

    two_ranks = [f"mpirun.{mpi}", "-np", "2", "-bind-to", "core"]
    one_rank = [f"mpirun.{mpi}", "-np", "1", "-bind-to", "none"]
    program = bench.compile(f"mpicc.{mpi}", "mpi_call_cost.c", "-pthread")
    added = added_ns(bench, [*two_ranks, *under(bench.ours, program)], bench.rounds)
    clock_ns = statistics.median(added["clock"])
    show_reads(f"mpiprof on {mpi}", added, clock_ns, targets(allowed))
    added = added_ns(bench, [*one_rank, *under(bench.ours, program, "threads")], bench.rounds)
    show_reads(f"mpiprof on {mpi}, two threads", added, clock_ns, targets(ALLOWED_ELSEWHERE))
    if shutil.which("gfortran"):
        fortran = bench.compile(f"mpif90.{mpi}", "mpi_call_cost.F90", "-ffree-line-length-none")
        added = added_ns(bench, [*two_ranks, *under(bench.ours, fortran)], bench.rounds)
        show_reads(f"mpiprof on {mpi}, Fortran", added, clock_ns, targets(ALLOWED_ELSEWHERE))
    else:
        print("\nSkipped Fortran: gfortran is not installed.")
    # One round, as a tracer writes gigabytes here.
    for peer in peers:
        added = added_ns(bench, [*two_ranks, *under(peer, program)], 1)
        show_reads(f"{peer.name} on {mpi}", added, clock_ns, {})


def measure(bench: Bench) -> None:
    for mpi, allowed in [("openmpi", 0.0), ("mpich", ALLOWED_ELSEWHERE)]:
        if shutil.which(f"mpicc.{mpi}"):
            measure_on(bench, mpi, bench.peers if mpi == "openmpi" else [], allowed)
        else:
            print(f"\nSkipped on {mpi}: mpicc.{mpi} is not installed.")
