"""The cost to real programs: HPC Challenge, which does little but poll, LAMMPS, and a shell."""

import re
import shutil
import time
from typing import Callable, Dict, List

from measuring import BARE, MELT_INPUT, SOURCES, Bench, Profiler, heading, show, under

HPCC_INPUT = SOURCES.parent / "tests" / "data" / "hpccinf.txt"
LAUNCH = ["mpirun.openmpi", "-np", "2"]
INHERITORS = 200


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


def compare(bench: Bench, rounds: int, run: Callable[[Bench, Profiler], float],
            against_bare: Callable[[float, float], float], target: float) -> None:
    figures: Dict[str, List[float]] = {}
    for _ in range(rounds):
        bare = run(bench, BARE)
        for profiler in [bench.ours, *bench.peers]:
            figures.setdefault(profiler.name, []).append(against_bare(run(bench, profiler), bare))
    for name, values in figures.items():
        show(name, values, target if name == bench.ours.name else None)


def measure(bench: Bench) -> None:
    heading("A process that only inherits the preload, ms added")
    show(bench.ours.name, [inherited_ms(bench, bench.ours) - inherited_ms(bench, BARE)
                           for _ in range(bench.rounds)], 1)
    if not (shutil.which("hpcc") and shutil.which("lmp") and MELT_INPUT.exists()):
        print("\nSkipped the real programs: install hpcc, lammps and lammps-examples.")
        return
    heading("HPC Challenge RandomAccess, time over the bare run's")
    compare(bench, bench.rounds, random_access_s, lambda profiled, bare: profiled / bare, 1.35)
    heading("LAMMPS melt on 2 ranks, ms added to the whole job")
    compare(bench, 3 * bench.rounds, melt_ms, lambda profiled, bare: profiled - bare, 50)
