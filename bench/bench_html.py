"""The size of a 4,096-rank job's HTML report, and the time that a browser takes to draw it."""

import os
import shutil
import time
from pathlib import Path

from bench_scale import PROGRAMS, merging_flags
from measuring import Bench, heading, show

RANKS = 4096
BROWSER = ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update", "--disable-quic",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1000"]


def seconds_to_screenshot(bench: Bench, page: Path) -> float:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    start_s = time.monotonic()
    bench.run([*BROWSER, *as_root, f"--user-data-dir={bench.folder / 'browser'}",
               f"--screenshot={bench.folder / 'page.png'}", page.as_uri()])
    return time.monotonic() - start_s


def measure(bench: Bench) -> None:
    heading(f"The HTML report of {RANKS:,} ranks of 2 threads")
    if not shutil.which(BROWSER[0]):
        print("Skipped: there is no chromium.")
        return
    program = bench.compile("mpicc.mpich", str(PROGRAMS / "sequential.c"), *merging_flags(bench))
    empty, page = bench.folder / "empty.html", bench.folder / "report.html"
    empty.write_text("<!DOCTYPE html>")
    for name, detail_ranks, sites in (("folded", 256, 500), ("every rank", RANKS, 40)):
        bench.run([program, str(RANKS), "2", str(sites)], MPIPROF_DETAIL_RANKS=str(detail_ranks))
        bench.run([bench.prefix / "bin" / "mpiprof", "report", bench.folder / "profile.json",
                   "--format", "html", "-o", page])
        show(f"{name}, {sites} sites: MB", [page.stat().st_size / 1e6], 5)
        show(f"{name}: s beyond an empty page",
             [seconds_to_screenshot(bench, page) - seconds_to_screenshot(bench, empty)
              for _ in range(bench.rounds)], 2)
