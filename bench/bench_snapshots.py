"""The cost of keeping a job's counts on shared storage.

It is far below the noise of a job's run time, so this takes all the CPU time of the host's writer
as if the whole job had waited for it."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Tuple

from measuring import MELT_INPUT, Bench, heading, show, under

FIRST_S = {2: 5, 32: 33}  # when a job of so many ranks first writes
HEADER_BYTES = 5000  # a snapshot with no states is smaller


def observe(bench: Bench, ranks: int) -> Tuple[float, float, float]:
    """Per cent of a core up to the first write, which is the worst moment to end, and in the minute
    after it; and bytes for a rank."""
    first_s = FIRST_S[ranks]
    script = bench.folder / "timed.lammps"
    script.write_text(MELT_INPUT.read_text().replace("\nrun", f"\ntimer timeout {first_s + 70}"
                                                     "\nrun 100000000 #"))
    command = ["mpirun.openmpi", "--oversubscribe", "-np", str(ranks),
               *under(bench.ours, "lmp", "-in", script, "-log", "none", "-screen", "none")]
    with ThreadPoolExecutor() as pool:
        job = pool.submit(bench.run, command, PBS_JOBID="1", XDG_CACHE_HOME=str(bench.folder))
        while not (found := [path for path in bench.folder.glob("*.snapshots/*.snapshot")
                             if path.stat().st_size > HEADER_BYTES]):
            if job.done():
                raise SystemExit(f"The job wrote no snapshot: {job.result()}")
            time.sleep(0.05)
        statistics = Path(f"/proc/{found[0].stem.rpartition('-')[2]}/schedstat")
        early_s = int(statistics.read_text().split()[0]) / 1e9
        time.sleep(60)
        late_s = int(statistics.read_text().split()[0]) / 1e9
        size = found[0].stat().st_size
        job.result()
    return 100 * early_s / first_s, 100 * (late_s - early_s) / 60, size / ranks


def measure(bench: Bench) -> None:
    if not shutil.which("lmp") or not MELT_INPUT.exists():
        print("Skipped the snapshots: install lammps and lammps-examples.")
        return
    heading("Snapshots of LAMMPS: per cent of one core on each host, and KiB for each rank")
    for ranks in FIRST_S:
        early, late, size = observe(bench, ranks)
        show(f"{ranks} ranks, to the first write", [early], 0.1)
        show(f"{ranks} ranks, next minute", [late], 0.1)
        show(f"{ranks} ranks, KiB", [size / 1024])
