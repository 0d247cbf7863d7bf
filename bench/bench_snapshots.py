"""The cost of keeping a job's counts on shared storage.

It is far below the noise of a job's run time, so this takes all the CPU time of the host's writer
as if the whole job had waited for it."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Tuple

from measuring import MELT_INPUT, Bench, heading, show, under

EARLY_S, LATE_S = 20.5, 80.5  # each just after a write; one falls between them at 40 s


def observe(bench: Bench, ranks: int) -> Tuple[float, float, float]:
    """Per cent of a core up to the first time and in the minute after it, and bytes for a rank."""
    script = bench.folder / "timed.lammps"
    script.write_text(MELT_INPUT.read_text().replace("\nrun", f"\ntimer timeout {LATE_S + 3:.0f}"
                                                     "\nrun 100000000 #"))
    command = ["mpirun.openmpi", "--oversubscribe", "-np", str(ranks),
               *under(bench.ours, "lmp", "-in", script, "-log", "none", "-screen", "none")]
    with ThreadPoolExecutor() as pool:
        job = pool.submit(bench.run, command, PBS_JOBID="1", XDG_CACHE_HOME=str(bench.folder))
        while not (found := list(bench.folder.glob("*.snapshots/*.snapshot"))):
            if job.done():
                raise SystemExit(f"The job wrote no snapshot: {job.result()}")
            time.sleep(0.05)
        began_s = time.monotonic() - 5
        statistics = Path(f"/proc/{found[0].stem.rpartition('-')[2]}/schedstat")

        def cpu_s_at(run_s: float) -> float:
            time.sleep(began_s + run_s - time.monotonic())
            return int(statistics.read_text().split()[0]) / 1e9

        early_s, late_s = cpu_s_at(EARLY_S), cpu_s_at(LATE_S)
        size = found[0].stat().st_size
        job.result()
    return 100 * early_s / EARLY_S, 100 * (late_s - early_s) / (LATE_S - EARLY_S), size / ranks


def measure(bench: Bench) -> None:
    if not shutil.which("lmp") or not MELT_INPUT.exists():
        print("Skipped the snapshots: install lammps and lammps-examples.")
        return
    heading("Snapshots of LAMMPS: per cent of one core on each host, and KiB for each rank")
    for ranks in (2, 32):
        early, late, size = observe(bench, ranks)
        show(f"{ranks} ranks, first 20 s", [early], 0.1)
        show(f"{ranks} ranks, next minute", [late], 0.1)
        show(f"{ranks} ranks, KiB", [size / 1024])
