"""The cost to real programs: HPC Challenge, which does little but poll, LAMMPS, GROMACS, and a
shell. The time loops of LAMMPS and GROMACS cost too little for whole runs to show it, so
alternate.c measures them."""

import bisect
import itertools
import math
import random
import re
import shutil
import statistics
import time
from typing import Callable, Dict, List, Sequence

from bench_mpi_calls import floor_library, preloaded_peers, two_ranks
from bench_waits import prepare_water
from cost_table import Cost, CostTable, median_and_range
from measuring import BARE, MELT_INPUT, SOURCES, Bench, Profiler, Word, under

HPCC_INPUT = SOURCES.parent / "tests" / "data" / "hpccinf.txt"
LAUNCH = two_ranks("openmpi")
INHERITORS = 200
RANDOM_ACCESS_TARGET, LOOP_TARGET = 1.05, 1.005
LOOP_SECONDS_PER_ROUND = 22
# Samples and bins grow rarer, so a run costs most until it has been profiled for this long.
EARLY_S = 18
# RandomAccess is short, and the machine's own changes of speed are as large as its cost.
RANDOM_ACCESS_RUNS_PER_ROUND = 3
# Both programs rebuild their neighbour lists and sum their energies once in this many steps.
CYCLE_STEPS = 20

# Gives the command that runs for a number of steps, or of seconds if those end first.
Loop = Callable[[int, int], List[Word]]


def random_access_s(bench: Bench, profiler: Profiler) -> float:
    shutil.copyfile(HPCC_INPUT, bench.folder / "hpccinf.txt")
    bench.run([*LAUNCH, *under(profiler, "hpcc")])
    results = (bench.folder / "hpccoutf.txt").read_text()
    return float(re.findall(r"MPIRandomAccess_time=(\S+)", results)[-1])


def melt_ms(bench: Bench, profiler: Profiler) -> float:
    start_s = time.monotonic()
    bench.run([*LAUNCH, *under(profiler, "lmp", "-in", MELT_INPUT, "-log", "none")])
    return (time.monotonic() - start_s) * 1000


def inherited_ms(bench: Bench, profiler: Profiler) -> float:
    start_s = time.monotonic()
    bench.run(under(profiler, "sh", "-c", f"for n in $(seq {INHERITORS}); do /bin/true; done"))
    return (time.monotonic() - start_s) * 1000 / INHERITORS


def compare_runs(bench: Bench, table: CostTable, name: str, run: Callable[[Bench, Profiler], float],
                 target: float, others: Sequence[Profiler] = (), runs_per_round: int = 1) -> None:
    """Of the others, one may be called "floor"."""
    figures: Dict[str, List[float]] = {}
    profilers = [BARE, bench.ours, *others]
    for _ in range(bench.rounds * runs_per_round):
        times = {each.name: run(bench, each) for each in random.sample(profilers, len(profilers))}
        bare = times.pop(BARE.name)
        for profiler, own in times.items():
            figures.setdefault(profiler, []).append(own / bare if table.nothing else own - bare)
    medians = {profiler: statistics.median(values) for profiler, values in figures.items()}
    table.add(name, median_and_range(figures[bench.ours.name]), target, medians.get("floor"),
              medians)


def central_mean(values: Sequence[float]) -> float:
    """Of the middle 60%. That drops the machine's stalls, and any cost that is as rare."""
    cut = len(values) // 5
    return statistics.fmean(sorted(values)[cut:len(values) - cut])


def typical_ratio(ratios: Sequence[float]) -> Cost:
    """With its 95% confidence interval, by the bootstrap."""
    logs = [math.log(ratio) for ratio in ratios]
    draws = [central_mean(random.choices(logs, k=len(logs))) for _ in range(1000)]
    least, *_, most = statistics.quantiles(draws, n=40)
    return Cost(*map(math.exp, (central_mean(logs), least, most)))


def allreduces_per_cycle(bench: Bench, loop: Loop) -> int:
    def count(cycles: int) -> int:
        bench.run([*LAUNCH, *under(bench.ours, *loop(cycles * CYCLE_STEPS, 600))],
                  OMP_NUM_THREADS="1")
        return int(sum(row["calls"] for row in bench.last_report()["mpi"]["functions"]
                       if row["name"] == "MPI_Allreduce"))

    ranks, more_cycles = 2, 5
    return round((count(1 + more_cycles) - count(1)) / ranks / more_cycles)


def add_pieces(table: CostTable, name: str, groups: List[List[float]]) -> None:
    """The null control pairs the same pieces the other way, so its true value is 1."""
    table.add(name, typical_ratio([(on + on_too) / (off + off_too)
                                   for on, on_too, off, off_too in groups]), LOOP_TARGET)
    table.add("  null control", typical_ratio([(on + off) / (on_too + off_too)
                                               for on, on_too, off, off_too in groups]))


def compare_pieces(bench: Bench, table: CostTable, name: str, loop: Loop) -> None:
    shim = bench.compile("mpicc.openmpi", "alternate.c", "-shared", "-fPIC", "-ldl")
    piece_calls = allreduces_per_cycle(bench, loop)
    output = bench.run([*LAUNCH, "env", f"LD_PRELOAD={shim}:{bench.ours.library}",
                        *loop(10**8, LOOP_SECONDS_PER_ROUND * bench.rounds)],
                       PIECE_CALLS=str(piece_calls), OMP_NUM_THREADS="1")
    groups = [[float(word) for word in line.split()]
              for line in re.findall(r"^pieces (.*)$", output, re.MULTILINE)]
    if len(groups) < 5:
        raise SystemExit(f"{name} ran too few pieces to compare:\n{output}")
    profiled_s = list(itertools.accumulate(on + on_too for on, on_too, _, _ in groups))
    early = bisect.bisect(profiled_s, EARLY_S)
    add_pieces(table, f"{name}, the first {min(profiled_s[-1], EARLY_S):.0f} s", groups[:early])
    if len(groups) - early >= 5:
        add_pieces(table, f"{name}, the next {profiled_s[-1] - EARLY_S:.0f} s", groups[early:])


def lammps_loop(bench: Bench) -> Loop:
    def command(steps: int, seconds: int) -> List[Word]:
        run = f"thermo {CYCLE_STEPS}\ntimer timeout {seconds} every {CYCLE_STEPS}\nrun {steps}"
        (bench.folder / "in.pieces").write_text(
            re.sub(r"^run\s+\d+", run, MELT_INPUT.read_text(), flags=re.MULTILINE))
        return ["lmp", "-in", "in.pieces", "-log", "none", "-screen", "none"]
    return command


def gromacs_loop(bench: Bench) -> Loop:
    water = prepare_water(bench, f"nstcalcenergy = {CYCLE_STEPS}\nnstcomm = {CYCLE_STEPS}\n")
    return lambda steps, seconds: [*water, "-nstlist", str(CYCLE_STEPS), "-nsteps", str(steps),
                                   "-maxh", str(seconds / 3600), "-noconfout"]


def measure(bench: Bench) -> None:
    peers = preloaded_peers(bench)
    names = [peer.name for peer in peers]
    has_lammps = shutil.which("lmp") and MELT_INPUT.exists()
    table = CostTable("Milliseconds added", names, digits=1)
    compare_runs(bench, table, "Inheriting the preload", inherited_ms, 1)
    if has_lammps:
        compare_runs(bench, table, "LAMMPS melt, the whole job", melt_ms, 50, peers)

    table = CostTable("Time on 2 ranks, over bare; for pieces, with a 95% interval", names,
                      digits=4, nothing=1)
    if shutil.which("hpcc"):
        compare_runs(bench, table, "HPC Challenge RandomAccess", random_access_s,
                     RANDOM_ACCESS_TARGET, [Profiler("floor", floor_library(bench)), *peers],
                     RANDOM_ACCESS_RUNS_PER_ROUND)
    else:
        print("  Skipped HPC Challenge: install hpcc.")
    if has_lammps:
        compare_pieces(bench, table, "LAMMPS", lammps_loop(bench))
    else:
        print("  Skipped LAMMPS: install lammps and lammps-examples.")
    if shutil.which("gmx_mpi"):
        compare_pieces(bench, table, "GROMACS", gromacs_loop(bench))
    else:
        print("  Skipped GROMACS: install gromacs.")
