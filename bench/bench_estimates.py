"""How close the report's estimates come: sampled timing, and the profiler's own cost."""

import shutil
from pathlib import Path
from typing import Any, Iterable, List, Sequence

from bench_programs import HPCC_INPUT
from measuring import Bench, Word, figures_by_name, heading, show, under

TWO_RANKS = ["mpirun.openmpi", "-np", "2", "-bind-to", "core"]
TARGET_PERCENT, TARGET_FACTOR, MIX_TARGET_PERCENT = 5, 2, 10
MIXES = ("short_then_long", "long_then_short", "interleaved", "bursts", "rare")
# Those of mpi_call_cost.c: its wrapped calls in a case, for each in the case's step.
CALLS_IN_CASE = 2 * 201 * 2 * 2000
CALLS_IN_STEP = {"query": 1, "poll": 1, "collective": 1, "broadcast": 1, "derived": 1, "halo": 3,
                 "pingpong": 2, "crowded": 3}


def report_of(bench: Bench, command: Sequence[Word], timing: str) -> Any:
    bench.run([*TWO_RANKS, *under(bench.ours, *command)], MPIPROF_TIMING=timing)
    return bench.last_report()


def mpi_time_s(report: Any, clock_ns: float) -> float:
    """A timed call holds one clock read."""
    return float(sum(row["time_s"] - row["timed_calls"] * clock_ns / 1e9
                     for row in report["mpi"]["functions"] if not row["outside_run"]))


def sampled_s(report: Any, *states: str) -> float:
    return float(sum(row["self_s"] for row in report["samples"]["states"]
                     if row["state"] in states))


def show_sampled(bench: Bench, name: str, command: Sequence[Word], clock_ns: float) -> None:
    """Samples give a second answer, which no clock read has lengthened."""
    auto, exact = zip(*((report_of(bench, command, "auto"), report_of(bench, command, "exact"))
                        for _ in range(bench.rounds)))

    def percent_above(reports: Sequence[Any], others_s: Iterable[float]) -> List[float]:
        return [100 * (mpi_time_s(report, clock_ns) / other_s - 1)
                for report, other_s in zip(reports, others_s)]

    heading(f"MPI time in {name}, per cent above another measure")
    show("default over exact", percent_above(auto, (mpi_time_s(run, clock_ns) for run in exact)),
         TARGET_PERCENT, -TARGET_PERCENT)
    for title, reports, states in [("default over its samples in MPI", auto, ["mpi"]),
                                   ("  and in the wrappers", auto, ["mpi", "profiler"]),
                                   ("exact over its samples in MPI", exact, ["mpi"])]:
        show(title, percent_above(reports, (sampled_s(run, *states) for run in reports)))


def show_mixes(bench: Bench) -> None:
    """Each round has another seed."""
    program = bench.compile("mpicc.openmpi", "../tests/programs/mpi/mixed_calls.c")

    def percent_above(mix: str, cause: str, seed: int) -> float:
        output = bench.run(["mpirun.openmpi", "-np", "1",
                            *under(bench.ours, program, mix, cause, str(seed))])
        name = "MPI_Isend" if cause == "size" else "MPI_Type_free"
        time_s, = (row["time_s"] for row in bench.last_report()["mpi"]["functions"]
                   if row["name"] == name)
        return float(100 * (time_s / float(output.split()[0]) - 1))

    heading("A site of short and long calls, per cent above the program's own sum")
    for mix in MIXES:
        for cause in ("size", "spin", "sleep"):
            show(f"{mix}, long by {cause}",
                 [percent_above(mix, cause, seed) for seed in range(bench.rounds)],
                 MIX_TARGET_PERCENT, -MIX_TARGET_PERCENT)


def stated_over_measured_samples(bench: Bench, program: Path) -> float:
    """The program's twin works for half of the run."""
    output = bench.run([bench.prefix / "bin" / "mpiprof", "run", program, "2"])
    measured_percent = sum(figures_by_name(output)["percent"]) / 2
    job = bench.last_report()["job"]
    return float(100 * job["profiler_cost_s"] / (job["wall_s"] / 2) / measured_percent)


def measure(bench: Bench) -> None:
    calls = bench.compile("mpicc.openmpi", "mpi_call_cost.c", "-pthread")
    of_calls: List[float] = []
    for _ in range(bench.rounds):
        figures = figures_by_name(bench.run([*TWO_RANKS, *under(bench.ours, calls)]))
        measured_ns = CALLS_IN_CASE * sum(figures[case][-1] * count
                                          for case, count in CALLS_IN_STEP.items())
        of_calls.append(bench.last_report()["job"]["profiler_cost_s"] * 1e9 / measured_ns)
    heading("The cost that the report states, over the measured cost")
    show("hot MPI calls", of_calls, TARGET_FACTOR, 1 / TARGET_FACTOR)
    sampled = bench.compile("gcc", "sampling_cost.c", "-D_GNU_SOURCE")
    show("samples alone", [stated_over_measured_samples(bench, sampled)
                           for _ in range(bench.rounds)], TARGET_FACTOR, 1 / TARGET_FACTOR)

    show_mixes(bench)
    clock_ns, = figures["clock"]
    polls = bench.compile("mpicc.openmpi", "../tests/programs/mpi/rare_long_polls.c")
    show_sampled(bench, "polls with rare long calls", [polls, "100"], clock_ns)
    if shutil.which("hpcc"):
        shutil.copyfile(HPCC_INPUT, bench.folder / "hpccinf.txt")
        show_sampled(bench, "HPC Challenge", ["hpcc"], clock_ns)
    else:
        print("\nSkipped HPC Challenge: install hpcc.")
