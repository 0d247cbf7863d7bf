"""What the timeline costs: each figure is that of a run with it, against one with it off."""

from pathlib import Path
from typing import Dict, List, Tuple

from measuring import Bench, Word, figures_by_name, heading, show, under

TARGET_READS, TARGET_KIB, TARGET_THREAD_RATIO = 0.15, 256, 1.05
CASES = {"one site": "one", "3,000 sites": "many", "256 threads": "threads"}

Figures = Dict[str, List[float]]


def on_and_off(bench: Bench, program: Path, *arguments: Word) -> List[Tuple[Figures, Figures]]:
    def run(switch: str) -> Figures:
        return figures_by_name(bench.run(
            ["mpirun.openmpi", "-np", "1", *under(bench.ours, program, *arguments)],
            MPIPROF_TIMELINE=switch, MPIPROF_STATE_DIR=str(bench.folder / "state"),
            OMP_WAIT_POLICY="passive"))

    def pair(on_is_first: bool) -> Tuple[Figures, Figures]:
        order = ["on", "off"] if on_is_first else ["off", "on"]
        figures = {switch: run(switch) for switch in order}
        return figures["on"], figures["off"]

    return [pair(number % 2 == 0) for number in range(bench.rounds)]


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "timeline_cost.c", "-fopenmp")
    runs = {(name, seconds): on_and_off(bench, program, case, seconds)
            for name, case in CASES.items() for seconds in ("0.3", "3")}
    for figure, title, target in [
            ("spikes", "by its work at the ends of bins, which is all that it does", TARGET_READS),
            ("call", "by whole runs, with all their noise", None)]:
        heading(f"Clock reads that the timeline adds to a timed MPI call, {title}")
        for (name, seconds), pairs in runs.items():
            if CASES[name] != "threads":
                show(f"{name}, {seconds} s",
                     [(on[figure][0] - off[figure][0]) / off["clock"][0] for on, off in pairs],
                     target)
    heading("KiB that the timeline adds to a rank's state file")
    for (name, seconds), pairs in runs.items():
        show(f"{name}, {seconds} s", [(on["file"][0] - off["file"][0]) / 1024 for on, off in pairs],
             TARGET_KIB)
    heading("Time to start and end 10,000 threads, over that with the timeline off")
    pairs = on_and_off(bench, bench.compile("mpicc.openmpi", "thread_cost.c", "-pthread"), "mpi")
    show("an MPI call in each, CPU time", [on["cpu"][0] / off["cpu"][0] for on, off in pairs],
         TARGET_THREAD_RATIO)
