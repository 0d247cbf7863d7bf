"""The cost to whole runs of 10 s or more: LAMMPS, and the hybrid example."""

import re
import shutil
import time
from typing import List, Tuple

from measuring import BARE, MELT_INPUT, Bench, Profiler, Word, heading, show, under

TARGET_RATIO = 1.01
MELT_STEPS, HEAT_STEPS = 11000, 6000


def compare(bench: Bench, name: str, launch: List[str], command: List[Word],
            **variables: str) -> None:
    def wall_s(profiler: Profiler) -> float:
        start_s = time.monotonic()
        bench.run([*launch, *under(profiler, *command)], **variables)
        return time.monotonic() - start_s

    def pair(bare_is_first: bool) -> Tuple[float, float]:
        order = [BARE, bench.ours] if bare_is_first else [bench.ours, BARE]
        seconds = {profiler.name: wall_s(profiler) for profiler in order}
        return seconds[BARE.name], seconds[bench.ours.name]

    pairs = [pair(number % 2 == 0) for number in range(bench.rounds)]
    show(f"{name}, {min(bare for bare, _ in pairs):.0f} s or more",
         [profiled / bare for bare, profiled in pairs], TARGET_RATIO)


def measure(bench: Bench) -> None:
    heading("Whole runs, time over the bare run's")
    heat = bench.compile("mpicc.openmpi", "../examples/heat.c", "-fopenmp", "-lm")
    compare(bench, "heat", ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-np", "2"],
            [heat, str(HEAT_STEPS)], OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive",
            OMPI_MCA_mpi_yield_when_idle="1")
    if not (shutil.which("lmp") and MELT_INPUT.exists()):
        print("\nSkipped LAMMPS: install lammps and lammps-examples.")
        return
    (bench.folder / "in.long").write_text(
        re.sub(r"^run\s+\d+", f"run {MELT_STEPS}", MELT_INPUT.read_text(), flags=re.MULTILINE))
    compare(bench, "LAMMPS melt", ["mpirun.openmpi", "-np", "2"],
            ["lmp", "-in", "in.long", "-log", "none"])
