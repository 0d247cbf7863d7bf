"""How long `mpiprof list` takes for a log folder of 1,000 jobs."""

import json
import os
import shutil
import time
from pathlib import Path
from typing import List

from bench_scale import constructing_program
from measuring import MELT_INPUT, Bench, Word, heading, show, under

# Ranks, and how many of the jobs have so many. Most jobs on a cluster are small.
LAMMPS_JOBS = [(2, 500), (16, 400)]
CONSTRUCTED_JOBS = [(64, 80), (256, 20)]
SITES = 500


def fill(bench: Bench, log: Path) -> None:
    """Each profile is logged by a job, and then copied."""
    one = bench.folder / "one"
    one.mkdir()
    constructing = constructing_program(bench)
    for ranks, copies in LAMMPS_JOBS + CONSTRUCTED_JOBS:
        lammps: List[Word] = ["mpirun.openmpi", "--oversubscribe", "-np", str(ranks),
                              *under(bench.ours, "lmp", "-in", MELT_INPUT, "-log", "none")]
        bench.run(lammps if (ranks, copies) in LAMMPS_JOBS
                  else [constructing, str(ranks), "1", str(SITES)],
                  MPIPROF_OUTPUT="", MPIPROF_LOG_DIR=str(one), CONSTRUCTED_BINS="1")
        saved, = one.iterdir()
        show(f"{copies} of {ranks} ranks: MiB each", [saved.stat().st_size / 2**20])
        for number in range(copies):
            shutil.copy(saved, log / f"{number}-{saved.name}")
        saved.unlink()


def drop_from_memory(log: Path) -> None:
    for path in log.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def listing_s(bench: Bench, log: Path, from_disk: bool) -> List[float]:
    times = []
    for _ in range(bench.rounds):
        if from_disk:
            drop_from_memory(log)
        start_s = time.monotonic()
        output = bench.run([bench.prefix / "bin" / "mpiprof", "list", log, "--format", "json"])
        times.append(time.monotonic() - start_s)
        if json.loads(output)["totals"]["summed"] != 1000:
            raise SystemExit("mpiprof list did not rank every job")
    return times


def measure(bench: Bench) -> None:
    if not (shutil.which("lmp") and MELT_INPUT.exists()):
        print("Skipped the listing of profiles: install lammps and lammps-examples.")
        return
    log = bench.folder / "log"
    log.mkdir()
    heading("Listing 1,000 profiles, of LAMMPS and of constructed jobs")
    fill(bench, log)
    show("s, from disk", listing_s(bench, log, True), 5)
    show("s, from memory", listing_s(bench, log, False), 5)
    shutil.rmtree(log)
