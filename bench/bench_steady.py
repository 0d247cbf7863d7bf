"""The cost to LAMMPS's time loop, more finely than whole runs can show it.

Every run does the same work in the same piece of the loop, so the pieces are compared one by one,
by their quartiles over the runs. That drops the machine's stalls, and with them any cost that comes
in under a quarter of the runs of a piece. A second bare series shows what the method resolves."""

import random
import re
import shutil
import statistics
from typing import Dict, List

from measuring import BARE, MELT_INPUT, Bench, Profiler, heading, show, under

TARGET_PERCENT = 1
STEPS, STEPS_PER_PIECE, RUNS_PER_ROUND = 1200, 40, 5


def pieces_s(bench: Bench, profiler: Profiler) -> List[float]:
    log = bench.run(["mpirun.openmpi", "-np", "2",
                     *under(profiler, "lmp", "-in", "in.pieces", "-log", "none")])
    ends_s = [float(end) for end in re.findall(r"^ +\d+ +([\d.e-]+) *$", log, re.MULTILINE)]
    return [end - start for start, end in zip(ends_s, ends_s[1:])]


def loop_quartiles_s(runs: List[List[float]]) -> List[float]:
    return [sum(pieces) for pieces in zip(*map(statistics.quantiles, zip(*runs)))]


def measure(bench: Bench) -> None:
    if not (shutil.which("lmp") and MELT_INPUT.exists()):
        print("\nSkipped LAMMPS: install lammps and lammps-examples.")
        return
    run = f"thermo_style custom step cpu\nthermo {STEPS_PER_PIECE}\nrun {STEPS}"
    (bench.folder / "in.pieces").write_text(
        re.sub(r"^run\s+\d+", run, MELT_INPUT.read_text(), flags=re.MULTILINE))
    series = [BARE, bench.ours, BARE._replace(name="bare again")]
    runs: Dict[Profiler, List[List[float]]] = {profiler: [] for profiler in series}
    for _ in range(bench.rounds * RUNS_PER_ROUND):
        for profiler in random.sample(series, len(series)):
            runs[profiler].append(pieces_s(bench, profiler))

    heading("Per cent added to LAMMPS melt's time loop on 2 ranks; the range is by quartile")
    bare_s = loop_quartiles_s(runs[BARE])
    for profiler in series[1:]:
        added = [100 * (s / bare - 1) for s, bare in zip(loop_quartiles_s(runs[profiler]), bare_s)]
        show(profiler.name, added, TARGET_PERCENT if profiler == bench.ours else None)
