"""How close the report's estimates come: the time of paced sites, and the profiler's own cost."""

import shutil
from typing import List, Sequence

from bench_programs import HPCC_INPUT
from measuring import Bench, Word, figures_by_name, heading, show, under

TWO_RANKS = ["mpirun.openmpi", "-np", "2", "-bind-to", "core"]
TARGET_PERCENT, TARGET_FACTOR = 5, 2
# Those of mpi_call_cost.c: its wrapped calls in a case, for each in the case's step.
CALLS_IN_CASE = 2 * 41 * 20000
CALLS_IN_STEP = {"query": 1, "poll": 1, "collective": 1, "derived": 1, "halo": 3, "pingpong": 2,
                 "crowded": 3}


def mpi_time_s(bench: Bench, command: Sequence[Word], timing: str, clock_ns: float) -> float:
    """A timed call holds one clock read."""
    bench.run([*TWO_RANKS, *under(bench.ours, *command)], MPIPROF_TIMING=timing)
    return float(sum(row["time_s"] - row["timed_calls"] * clock_ns / 1e9
                     for row in bench.last_report()["mpi"]["functions"] if not row["outside_run"]))


def show_paced(bench: Bench, name: str, command: Sequence[Word], clock_ns: float) -> None:
    errors = [100 * (mpi_time_s(bench, command, "auto", clock_ns)
                     / mpi_time_s(bench, command, "exact", clock_ns) - 1)
              for _ in range(bench.rounds)]
    show(name, errors, TARGET_PERCENT, -TARGET_PERCENT)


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

    clock_ns, = figures["clock"]
    heading("MPI time by default, per cent above that with every call timed")
    polls = bench.compile("mpicc.openmpi", "../tests/programs/mpi/rare_long_polls.c")
    show_paced(bench, "polls with rare long calls", [polls, "100"], clock_ns)
    if shutil.which("hpcc"):
        shutil.copyfile(HPCC_INPUT, bench.folder / "hpccinf.txt")
        show_paced(bench, "HPC Challenge", ["hpcc"], clock_ns)
    else:
        print("\nSkipped HPC Challenge: install hpcc.")
