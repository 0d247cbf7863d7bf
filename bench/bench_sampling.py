"""The cost of sampling at 250 Hz, beside gperftools and perf at the same rate, and how well a
site's time is divided among its callers."""

import ctypes.util
import re
import shutil
from typing import Callable, Dict, List, Sequence

from measuring import MELT_INPUT, SOURCES, Bench, Word, figures_by_name, heading, show, under

TARGET_PERCENT = {"mpiprof": 0.5}
CALLERS_TARGET_POINTS = 10
CALLERS = SOURCES.parent / "tests" / "programs" / "sampling" / "callers.c"
PAIRS_PER_ROUND = 3


def samplers(bench: Bench) -> Dict[str, List[Word]]:
    """The words that go before a command."""
    run: List[Word] = [bench.prefix / "bin" / "mpiprof", "run"]
    found = {"mpiprof": run}
    gperftools = ctypes.util.find_library("profiler")
    if gperftools:
        found["gperftools, with stacks"] = ["env", f"LD_PRELOAD={gperftools}", "CPUPROFILE=cpu",
                                            "CPUPROFILE_FREQUENCY=250"]
    else:
        print("\nSkipped gperftools: install google-perftools.")
    if shutil.which("perf"):
        record: List[Word] = ["perf", "record", "-q", "-o", "perf.data",
                              "-e", "cpu-clock", "-F", "250"]
        found["perf"] = [*record, "--"]
        found["perf, with DWARF stacks"] = [*record, "--call-graph", "dwarf", "--"]
    else:
        print("\nSkipped perf: install linux-perf.")
    return found


def compare(commands: Dict[str, List[Word]], pairs: int, run: Callable[[Sequence[Word]], float],
            percent_added: Callable[[float, float], float], targets: Dict[str, float]) -> None:
    added: Dict[str, List[float]] = {name: [] for name in commands}
    for _ in range(pairs):
        bare = run([])
        for name, words in commands.items():
            added[name].append(percent_added(run(words), bare))
    for name, values in added.items():
        show(name, values, targets.get(name))


def measure_callers(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", str(CALLERS), "-fopenmp", f"-I{SOURCES.parent}")
    errors: Dict[str, List[float]] = {}
    for _ in range(bench.rounds):
        own = figures_by_name(bench.run(["mpirun.openmpi", "-np", "2",
                                         *under(bench.ours, program)]))
        report = bench.last_report()
        for name, (many_s, _, few_s, _) in own.items():
            times = {row["stack"][0]["function"]: row["time_s"]
                     for row in report["mpi"]["callers"] + report["io"]["callers"]
                     if row["name"] == name and row["stack"]}
            share = times["many"] / (times["many"] + times["few"])
            errors.setdefault(name, []).append(100 * abs(share - many_s / (many_s + few_s)))
    heading("Points by which the share of a wrapper's caller misses the program's own clock")
    for name, values in errors.items():
        show(name, values, CALLERS_TARGET_POINTS)


def measure(bench: Bench) -> None:
    commands = samplers(bench)
    program = bench.compile("gcc", "sampling_cost.c")

    def interrupted_percent(words: Sequence[Word]) -> float:
        return figures_by_name(bench.run([*words, program]))["percent"][0]

    def deep_percent(words: Sequence[Word]) -> float:
        return figures_by_name(bench.run([*words, program], DEEP_STACK="1"))["percent"][0]

    def melt_loop_s(words: Sequence[Word]) -> float:
        log = bench.run(["mpirun.openmpi", "-np", "1", *words, "lmp", "-in", MELT_INPUT,
                         "-log", "none"])
        return float(re.findall(r"Loop time of (\S+)", log)[0])

    heading("Per cent of a busy thread's time that samples take")
    compare(commands, bench.rounds, interrupted_percent, lambda sampled, bare: sampled - bare,
            TARGET_PERCENT)
    heading("The same, 128 frames deep")
    compare(commands, bench.rounds, deep_percent, lambda sampled, bare: sampled - bare,
            TARGET_PERCENT)
    measure_callers(bench)
    if not (shutil.which("lmp") and MELT_INPUT.exists()):
        print("\nSkipped LAMMPS: install lammps and lammps-examples.")
        return
    heading("Per cent added to the time loop of LAMMPS melt, on 1 rank")
    compare(commands, bench.rounds * PAIRS_PER_ROUND, melt_loop_s,
            lambda sampled, bare: 100 * (sampled / bare - 1), {})
