"""The cost of the thread that looks for sleepers."""

from typing import Dict, Optional, Tuple

from measuring import Bench, figures_by_name, heading, show, under

# The program's arguments, and the target once the run is 5 s old.
CASES: Dict[str, Tuple[str, str, Optional[float]]] = {
    "no sleep": ("0", "0", 0.1),
    "naps": ("1000", "0", None),
    "10,000 sleepers": ("0", "10000", None),
}


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "monitor_cost.c", "-pthread")
    heading("Per cent of a core that the monitor takes")
    for name, (nap_us, threads, target) in CASES.items():
        command = ["mpirun.openmpi", "-np", "1", *under(bench.ours, program, nap_us, threads)]
        runs = [figures_by_name(bench.run(command)) for _ in range(min(bench.rounds, 3))]
        show(f"{name}, first 5 s", [run["early"][0] for run in runs])
        show(f"{name}, next 5 s", [run["later"][0] for run in runs], target)
