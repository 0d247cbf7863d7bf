"""Rank 0's part in the merge of a huge job, and how a rank's cost grows with what it uses."""

import os
import time
from pathlib import Path
from typing import List, Tuple

from measuring import BARE, SOURCES, Bench, Word, figures_by_name, heading, show, under

ROOT = SOURCES.parent
PROGRAMS = ROOT / "tests" / "programs" / "scale"
SITES = 500
GROWTH = [("sites", 400), ("threads", 102), ("communicators", 100), ("communicators", 1000),
          ("requests", 10_000)]
# Ranks, those that may keep their rows, and paths to each instruction. Then the targets: CPU
# seconds, MiB of memory and MiB saved.
CONSTRUCTED = [(256, 256, 0, 5, 256, 10), (256, 256, 80, 5, 256, 10),
               (1024, 1024, 0, None, None, None), (10_000, 256, 0, 1.8, 97, None),
               (100_000, 256, 0, 1.8, 97, None), (1_000_000, 256, 0, 10, 256, None)]
# In a larger job, most ranks have no sites of their own: see sequential.c.
MOST_WHOLE_RANKS = 10_000


def merging_flags(bench: Bench) -> List[str]:
    sources = [PROGRAMS / "driver.c", PROGRAMS / "constructed.c", PROGRAMS / "constructed_bins.c",
               ROOT / "libmpiprof" / "backend" / "merge" / "tree.c"]
    return ["-D_GNU_SOURCE", f"-I{ROOT}", f"-include{PROGRAMS / 'plain_abi.h'}", *map(str, sources),
            f"-L{bench.prefix / 'lib'}", "-lmpiprof-core"]


def cost_of_reading(bench: Bench) -> Tuple[float, float]:
    """The CPU seconds and peak MiB of `mpiprof report`."""
    command = [str(bench.prefix / "bin" / "mpiprof"), "report", str(bench.folder / "profile.json"),
               "-o", os.devnull]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def constructing_program(bench: Bench) -> Path:
    return bench.compile("mpicc.mpich", str(PROGRAMS / "sequential.c"), *merging_flags(bench))


def measure_constructed(bench: Bench) -> None:
    program = constructing_program(bench)
    heading(f"Rank 0's part in merging and reporting {SITES} sites")
    for ranks, detail_ranks, paths, most_s, most_mib, most_saved_mib in CONSTRUCTED:
        command: List[Word] = [program, str(ranks), "1", str(SITES)]
        variables = {"MPIPROF_DETAIL_RANKS": str(detail_ranks), "CONSTRUCTED_PATHS": str(paths),
                     "CONSTRUCTED_BINS": "1"}
        if ranks > MOST_WHOLE_RANKS:
            variables["CONSTRUCTED_WHOLE"] = str(SITES)
        bench.run(command, CONSTRUCTED_RECORD="letters", **variables)
        rounds = [figures_by_name(bench.run(command, CONSTRUCTED_REPLAY="letters", **variables))
                  for _ in range(bench.rounds)]
        name = f"{ranks:,} ranks{', folded' if ranks > detail_ranks else ''}"
        name += f", {paths * SITES // 2:,} stacks each" if paths else ""
        show(f"{name}: CPU s", [each["cpu_s"][0] for each in rounds], most_s)
        show(f"{name}: MiB", [each["peak_mib"][0] for each in rounds], most_mib)
        show(f"{name}: MiB saved", [(bench.folder / "profile.json").stat().st_size / 2**20],
             most_saved_mib)
        cpu_s, peak_mib = cost_of_reading(bench)
        show(f"{name}: s to reopen", [cpu_s])
        show(f"{name}: MiB then", [peak_mib])


def measure_simulated(bench: Bench) -> None:
    program = bench.compile("smpicc", str(PROGRAMS / "simulated.c"), *merging_flags(bench))
    heading(f"The merge of 4,096 ranks and {SITES} sites under SMPI (one run)")
    start_s = time.monotonic()
    bench.run(["smpirun", "-np", "4096", "-platform", PROGRAMS / "cluster.xml",
               "--cfg=smpi/privatization:no", "--cfg=smpi/simulate-computation:no",
               program, "1", str(SITES)])
    show("s to simulate all ranks", [time.monotonic() - start_s])


def measure_growth(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", str(PROGRAMS / "growth.c"), "-O0", "-pthread",
                            f"-I{ROOT}")

    def added(kind: str, count: int) -> List[float]:
        launch: List[Word] = ["mpirun.openmpi", "-np", "1", "--bind-to", "none"]
        bare, profiled = (
            figures_by_name(bench.run([*launch, *under(each, program, kind, str(count))]))
            for each in (BARE, bench.ours))
        return [profiled["cpu_ms"][0] - bare["cpu_ms"][0],
                (profiled["peak_kib"][0] - bare["peak_kib"][0]) / 1024]

    heading("CPU time and peak memory added to one rank, with its report")
    for kind, count in GROWTH:
        for size in (count, 10 * count):
            cpu_ms, peak_mib = zip(*(added(kind, size) for _ in range(bench.rounds)))
            show(f"{size:,} {kind}: ms", cpu_ms)
            show(f"{size:,} {kind}: MiB", peak_mib)


def measure(bench: Bench) -> None:
    measure_growth(bench)
    measure_simulated(bench)
    measure_constructed(bench)
