"""How close the report's estimates come: the time of paced sites, and the profiler's own cost."""

import shutil
import statistics
from pathlib import Path
from typing import Any, List, Sequence, Tuple

from bench_programs import HPCC_INPUT
from measuring import Bench, Word, figures_by_name, heading, show, under

TWO_RANKS = ["mpirun.openmpi", "-np", "2", "-bind-to", "core"]
TARGET_PERCENT, TARGET_FACTOR = 5, 2
# Those of mpi_call_cost.c: its wrapped calls in a case, for each in the case's step.
CALLS_IN_CASE = 2 * 41 * 20000
CALLS_IN_STEP = {"query": 1, "poll": 1, "collective": 1, "derived": 1, "halo": 3, "pingpong": 2,
                 "crowded": 3}


def profile(bench: Bench, command: Sequence[Word], timing: str) -> Tuple[str, Any]:
    output = bench.run([*TWO_RANKS, *under(bench.ours, *command)], MPIPROF_TIMING=timing)
    return output, bench.last_report()


def timing_adds_s(bench: Bench, calls: Path) -> float:
    """How much longer a poll reads when it is timed than it takes without the profiler."""
    output, report = profile(bench, [calls], "exact")
    polls, = (row for row in report["mpi"]["functions"] if row["name"] == "MPI_Test")
    return float(polls["time_s"] / polls["calls"] - figures_by_name(output)["poll"][0] / 1e9)


def mpi_time_s(report: Any, timing_s: float) -> float:
    return float(sum(row["time_s"] - row["timed_calls"] * timing_s
                     for row in report["mpi"]["functions"] if not row["outside_run"]))


def sampled_mpi_s(report: Any) -> float:
    """In MPI or in its wrappers."""
    by_state = {row["state"]: row["self_s"] for row in report["samples"]["states"]}
    return float(by_state["mpi"] + by_state["profiler"])


def show_paced(bench: Bench, name: str, command: Sequence[Word], timing_s: float) -> None:
    runs = [(profile(bench, command, "auto")[1], profile(bench, command, "exact")[1])
            for _ in range(bench.rounds)]
    heading(f"MPI time by default in {name}, per cent above that")
    show("with every call timed",
         [100 * (mpi_time_s(paced, timing_s) / mpi_time_s(exact, timing_s) - 1)
          for paced, exact in runs], TARGET_PERCENT, -TARGET_PERCENT)
    show("by the same run's samples",
         [100 * (mpi_time_s(paced, 0) / sampled_mpi_s(paced) - 1) for paced, _ in runs])


def measure(bench: Bench) -> None:
    calls = bench.compile("mpicc.openmpi", "mpi_call_cost.c", "-pthread")
    sampled = bench.compile("gcc", "sampling_cost.c")
    under_run: List[Word] = [bench.prefix / "bin" / "mpiprof", "run", sampled]
    of_calls: List[float] = []
    of_samples: List[float] = []
    for _ in range(bench.rounds):
        figures = figures_by_name(bench.run([*TWO_RANKS, *under(bench.ours, calls)]))
        measured_ns = CALLS_IN_CASE * sum(figures[case][-1] * count
                                          for case, count in CALLS_IN_STEP.items())
        of_calls.append(bench.last_report()["job"]["profiler_cost_s"] * 1e9 / measured_ns)

        bare, = figures_by_name(bench.run([sampled]))["percent"]
        profiled, = figures_by_name(bench.run(under_run))["percent"]
        job = bench.last_report()["job"]
        of_samples.append(100 * job["profiler_cost_s"] / job["wall_s"] / (profiled - bare))
    heading("The cost that the report states, over the measured cost")
    show("hot MPI calls", of_calls, TARGET_FACTOR, 1 / TARGET_FACTOR)
    show("samples alone", of_samples, TARGET_FACTOR, 1 / TARGET_FACTOR)

    timing_s = statistics.median(timing_adds_s(bench, calls) for _ in range(bench.rounds))
    print(f"\nTiming a poll lengthens it by {timing_s * 1e9:.0f} ns, which is allowed for.")
    polls = bench.compile("mpicc.openmpi", "../tests/programs/mpi/rare_long_polls.c")
    show_paced(bench, "polls with rare long calls", [polls, "100"], timing_s)
    if shutil.which("hpcc"):
        shutil.copyfile(HPCC_INPUT, bench.folder / "hpccinf.txt")
        show_paced(bench, "HPC Challenge", ["hpcc"], timing_s)
    else:
        print("\nSkipped HPC Challenge: install hpcc.")
