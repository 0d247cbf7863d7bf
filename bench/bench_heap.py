"""The cost of --memory: to LAMMPS, and to one allocation."""

import re
import shutil
import time
from typing import Dict, List, Tuple

from measuring import MELT_INPUT, Bench, Profiler, figures_by_name, heading, show, under


def with_heap(bench: Bench, profiler: Profiler, tracks: bool, *command: str) -> List[str]:
    words = [str(word) for word in under(profiler, *command)]
    if tracks:
        words[1] += f":{bench.prefix / 'lib' / 'libmpiprof-heap.so'}"
    return words


def melt_s(bench: Bench, tracks: bool) -> Tuple[float, float]:
    """The time of the whole job, and of its steps."""
    command = with_heap(bench, bench.ours, tracks, "lmp", "-in", "in.melt", "-log", "none")
    start_s = time.monotonic()
    output = bench.run(["mpirun.openmpi", "-np", "2", *command])
    return time.monotonic() - start_s, float(re.findall(r"Loop time of (\S+)", output)[-1])


def measure_lammps(bench: Bench) -> None:
    longer = re.sub(r"(?m)^run\s.*", "run 1000", MELT_INPUT.read_text())
    (bench.folder / "in.melt").write_text(longer)
    pairs = [(melt_s(bench, True), melt_s(bench, False)) for _ in range(3 * bench.rounds)]
    heading("LAMMPS melt, 1,000 steps on 2 ranks, time with --memory over the time without")
    show("the whole job", [on[0] / off[0] for on, off in pairs], 1.05)
    show("its steps", [on[1] / off[1] for on, off in pairs], 1.05)


def measure(bench: Bench) -> None:
    program = str(bench.compile("gcc", "heap_cost.c", "-fopenmp"))
    added: Dict[str, List[float]] = {}
    for _ in range(bench.rounds):
        on, off = (figures_by_name(bench.run(with_heap(bench, bench.ours, tracks, program)))
                   for tracks in (True, False))
        for name in on:
            added.setdefault(name, []).append(on[name][0] - off[name][0])
    heading("ns that --memory adds to a malloc and its free")
    for name, values in added.items():
        show(name, values)
    if shutil.which("lmp") and MELT_INPUT.exists():
        measure_lammps(bench)
    else:
        print("\nSkipped LAMMPS with --memory: install lammps and lammps-examples.")
