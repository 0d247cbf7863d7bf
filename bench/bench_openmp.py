"""The cost of one empty OpenMP construct on each runtime, beside the floor for any tool.

A virtual machine's cores move between cache groups, which changes a barrier's cost severalfold. So
the bare program and its copies under each tool take turns of a few milliseconds, and only figures
of the same turn are divided. Where memory lies matters too, so the processes are often replaced.
"""

import os
import shutil
import signal
import statistics
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from measuring import BARE, Bench, Profiler, under

RUNTIMES = {"libomp": "clang", "libgomp": "gcc"}
LAUNCHES_PER_ROUND = 9
TURNS_PER_LAUNCH = 6
# A target below the floor gives way to this multiple of the floor.
OVER_FLOOR = 1.25


class Case(NamedTuple):
    floor: str  # "reads" where every event is timed, "events" where timing is sampled
    ratio: Optional[float] = None
    reads: Optional[float] = None  # added, where a construct costs too little for a ratio


CASES = {
    "parallel": Case("reads", ratio=1.35),
    "barrier": Case("reads", ratio=1.25),
    "critical": Case("events", ratio=1.7),
    "shared": Case("events", ratio=1.7),
    "task": Case("events", ratio=1.5),
    "queued": Case("reads", ratio=1.5),
    "doacross": Case("events", reads=1.0),
}

Turn = Dict[str, float]  # nanoseconds, by tool


def take_turn(process: "subprocess.Popen[str]", case: str) -> float:
    assert process.stdin and process.stdout
    print(case, file=process.stdin, flush=True)
    process.send_signal(signal.SIGCONT)
    line = process.stdout.readline()
    if not line:
        raise SystemExit(f"{process.args!r} ended before it had measured {case}")
    os.waitpid(process.pid, os.WUNTRACED)
    return float(line)


def launch(bench: Bench, program: Path, tools: List[Profiler]) -> Dict[str, List[Turn]]:
    environment = bench.environment(OMP_NUM_THREADS="2", OMP_PROC_BIND="true")
    turns: Dict[str, List[Turn]] = {case: [] for case in ["clock", *CASES]}
    with ExitStack() as stack:
        processes = {}
        for tool in tools:
            process = processes[tool.name] = stack.enter_context(subprocess.Popen(
                under(tool, program), cwd=bench.folder, env=environment, text=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            stack.callback(process.send_signal, signal.SIGCONT)
            take_turn(process, "parallel")
        for case, taken in turns.items():
            order = [BARE.name] if case == "clock" else list(processes)
            for _ in range(TURNS_PER_LAUNCH):
                taken.append({name: take_turn(processes[name], case) for name in order})
                order.reverse()
    return turns


def probe(bench: Bench, compiler: str, name: str, *flags: str) -> Profiler:
    library = bench.compile(compiler, "omp_floor.c", "-D_GNU_SOURCE", "-shared", "-fPIC", "-ldl",
                            *flags)
    return Profiler(name, library.rename(library.with_name(f"{name}-{compiler}.so")))


def show_case(name: str, turns: List[Turn], clock_ns: float) -> None:
    case = CASES[name]

    def ratios(tool: str) -> List[float]:
        return [turn[tool] / turn["bare"] for turn in turns]

    bare_ns = statistics.median(turn["bare"] for turn in turns)
    added_reads = statistics.median(turn["mpiprof"] - turn["bare"] for turn in turns) / clock_ns
    low, ours, high = statistics.quantiles(ratios("mpiprof"))
    floors = {tool: statistics.median(ratios(tool)) for tool in ("events", "reads")}
    if case.ratio is None:
        assert case.reads is not None
        target, is_met = f"{case.reads:g} read", added_reads <= case.reads
    elif floors[case.floor] > case.ratio:
        limit = OVER_FLOOR * floors[case.floor]
        target, is_met = f"{limit:.2f} (not {case.ratio:g})", ours <= limit
    else:
        target, is_met = f"{case.ratio:g}", ours <= case.ratio
    probes = "".join(f"{ratio:7.2f}{'*' if tool == case.floor else ' '}"
                     for tool, ratio in floors.items())
    print(f"  {name:10}{bare_ns:8.1f}{added_reads:8.2f}{ours:9.2f}  {low:.2f} to {high:<6.2f}"
          f"{probes}  {target:17}{'met' if is_met else 'MISSED'}", flush=True)


def measure(bench: Bench) -> None:
    for runtime, compiler in RUNTIMES.items():
        if not shutil.which(compiler):
            print(f"\nSkipped on {runtime}: {compiler} is not installed.")
            continue
        program = bench.compile(compiler, "omp_construct_cost.c", "-fopenmp")
        tools = [probe(bench, compiler, "events"), BARE, bench.ours,
                 probe(bench, compiler, "reads", "-DREADS_CLOCK")]
        launches = [launch(bench, program, tools) for _ in range(bench.rounds * LAUNCHES_PER_ROUND)]
        turns = {case: [turn for each in launches for turn in each[case]] for case in launches[0]}
        clock_ns = statistics.median(turn["bare"] for turn in turns["clock"])
        print(f"\nAn empty OpenMP construct on {runtime}: medians of {len(turns['clock'])} turns. "
              f"A clock read takes {clock_ns:.1f} ns.\n"
              "The probes only take the events, or also read the clock; * marks the floor.\n"
              f"{'bare':>20}{'reads':>8}  over bare:\n"
              f"{'ns':>20}{'added':>8}  mpiprof  quartiles      events   reads   target")
        for case in CASES:
            show_case(case, turns[case], clock_ns)
