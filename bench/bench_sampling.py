"""The cost of default sampling, beside gperftools and perf at 250 Hz, and how well a
site's time is divided among its callers."""

import ctypes.util
import shutil
from typing import Dict, List

from measuring import SOURCES, Bench, Word, figures_by_name, heading, show, under

TARGET_PERCENT = {"mpiprof": 0.5}
CALLERS_TARGET_POINTS = 10
CALLERS = SOURCES.parent / "tests" / "programs" / "sampling" / "callers.c"
OWN_SECONDS, PEER_SECONDS = 20, 2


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
        record: List[Word] = ["perf", "record", "-q", "--no-inherit", "-o", "perf.data",
                              "-e", "cpu-clock", "-F", "250"]
        found["perf"] = [*record, "--"]
        found["perf, with DWARF stacks"] = [*record, "--call-graph", "dwarf", "--"]
    else:
        print("\nSkipped perf: install linux-perf.")
    return found


def measure_interruptions(bench: Bench, commands: Dict[str, List[Word]]) -> None:
    """With no sampler, the figure shows what the method resolves."""
    program = bench.compile("gcc", "sampling_cost.c", "-D_GNU_SOURCE")
    commands = {"no sampler": [], **commands}
    depths: Dict[int, Dict[str, str]] = {20: {}, 128: {"DEEP_STACK": "1"}}
    for depth, variables in depths.items():
        heading(f"Per cent of a busy thread's time that samples take, {depth} frames deep")
        for name, words in commands.items():
            seconds = OWN_SECONDS if name in TARGET_PERCENT else PEER_SECONDS
            runs = [figures_by_name(bench.run([*words, program, str(seconds)], **variables))
                    for _ in range(bench.rounds)]
            show(name, [run["percent"][1] for run in runs], TARGET_PERCENT.get(name))
            if name in TARGET_PERCENT:
                show(f"{name}, in its first second", [run["percent"][0] for run in runs])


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
    measure_interruptions(bench, samplers(bench))
    measure_callers(bench)
