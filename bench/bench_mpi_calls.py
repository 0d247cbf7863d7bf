"""The cost of one MPI call, in clock reads, and whether it grows with what the job holds."""

import shutil
import statistics
from typing import Dict, List, Sequence

from measuring import Bench, Word, figures_by_name, heading, show, under

TARGET_READS = {"query": 0.3, "poll": 0.4, "collective": 1.8, "halo": 1.5, "pingpong": 2.2,
                "crowded": 1.5}
ALLOWED_ELSEWHERE = 0.5
STOPPED_READS = 0.3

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


def targets(extra: float) -> Dict[str, float]:
    return {case: reads + extra for case, reads in TARGET_READS.items()}


def two_ranks(mpi: str) -> List[str]:
    return [f"mpirun.{mpi}", "-np", "2", "-bind-to", "core"]


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "mpi_call_cost.c", "-pthread")
    added = added_ns(bench, [*two_ranks("openmpi"), *under(bench.ours, program)], bench.rounds)
    clock_ns = statistics.median(added["clock"])
    show_reads("Open MPI", added, clock_ns, targets(0))
    paused: List[Word] = [*two_ranks("openmpi"), "env", "MPIPROF_PAUSED=on",
                          *under(bench.ours, program)]
    show_reads("profile stopped", added_ns(bench, paused, bench.rounds), clock_ns,
               dict.fromkeys(TARGET_READS, STOPPED_READS))

    variants: Dict[str, List[Word]] = {
        "two threads": ["mpirun.openmpi", "-np", "1", "-bind-to", "none",
                        *under(bench.ours, program, "threads")]}
    for name, mpi, compiler, source, flag in [
            ("MPICH", "mpich", "mpicc", "mpi_call_cost.c", "-pthread"),
            ("Fortran", "openmpi", "mpif90", "mpi_call_cost.F90", "-ffree-line-length-none")]:
        if shutil.which(f"{compiler}.{mpi}") and shutil.which("gfortran"):
            variants[name] = [*two_ranks(mpi),
                              *under(bench.ours, bench.compile(f"{compiler}.{mpi}", source, flag))]
        else:
            print(f"\nSkipped {name}: it needs {compiler}.{mpi} and gfortran.")
    for name, command in variants.items():
        show_reads(name, added_ns(bench, command, bench.rounds), clock_ns,
                   targets(ALLOWED_ELSEWHERE))

    # One round, as a tracer writes gigabytes here.
    for peer in bench.peers:
        show_reads(peer.name, added_ns(bench, [*two_ranks("openmpi"), *under(peer, program)], 1),
                   clock_ns, {})
