"""The size of large jobs' HTML reports, and the time that a browser takes to draw them."""

import json
import os
import random
import shutil
import time
from typing import Any, Dict, List

from bench_scale import PROGRAMS, merging_flags
from measuring import Bench, heading, show

RANKS = 4096
BROWSER = ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update", "--disable-quic",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1000"]


def seconds_to_screenshot(bench: Bench, address: str, last_part: str) -> float:
    """The report unpacks its figures after it has loaded, so the browser must wait for that."""
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    start_s = time.monotonic()
    drawn = bench.run([*BROWSER, *as_root, f"--user-data-dir={bench.folder / 'browser'}",
                       f"--screenshot={bench.folder / 'page.png'}", "--virtual-time-budget=1000",
                       "--dump-dom", address])
    if last_part not in drawn:
        raise RuntimeError(f"The browser did not finish drawing {address}")
    return time.monotonic() - start_s


def profile_with_timeline(ranks: int) -> Dict[str, Any]:
    """Ranks of 2 threads in 240 bins, with 30 sites and 30 functions. Figures are random."""
    bins, coarse_bins, bin_ns = 240, 30, 1 << 28
    draw = random.Random(1)
    tables: Dict[str, List[Dict[str, Any]]] = {}

    def add(table: str, **row: Any) -> None:
        tables.setdefault(table, []).append(row)

    def figures(count: int, most: int) -> List[int]:
        return [draw.randrange(most // 2, most) for _ in range(count)]

    add("job", ranks=ranks, end="finalize")
    add("modules", module="app", path="/bin/app")
    add("sampling", period_ns=10**6, clock="cpu", stacks=1)
    for offset in range(30):
        add("locations", module="app", offset=offset, function=f"f{offset}", file="/app.c",
            line=1 + offset)
        add("stacks", stack=1 + offset, caller=offset // 2 or None, module="app", offset=offset)
    for rank in range(ranks):
        add("ranks", rank=rank, wall_ns=bins * bin_ns, command="./app")
        add("timeline_clocks", rank=rank, start_ns=0, end_ns=bins * bin_ns, uncertainty_ns=0)
        fine = {"rank": rank, "start_ns": 0, "width_ns": bin_ns}
        for thread, waiting in enumerate(("mpi", "idle")):
            add("threads", rank=rank, thread=thread, role="openmp" if thread else "main")
            useful = figures(bins, bin_ns)
            for state, times in ("useful", useful), (waiting, [bin_ns - ns for ns in useful]):
                add("thread_states", rank=rank, thread=thread, state=state, time_ns=sum(times))
                add("timeline_states", **fine, thread=None if thread else 0, state=state,
                    time_ns=times)
        add("timeline_bytes", **fine, bytes_sent=figures(bins, 10**6), bytes_read=[0] * bins,
            bytes_received=figures(bins, 10**6), bytes_written=[0] * bins, rss_bytes=[10**9] * bins)
        for offset in range(30):
            site = {"name": "MPI_Wait", "module": "app", "offset": offset, "rank": rank,
                    "thread": 0}
            times, none = figures(coarse_bins, bin_ns // 12), [0] * coarse_bins
            add("mpi_calls", **site, calls=coarse_bins, timed_calls=coarse_bins, time_ns=sum(times),
                bytes_sent=0, bytes_received=0)
            add("timeline_mpi_calls", **site, rest=0, start_ns=0, width_ns=8 * bin_ns,
                time_ns=times, calls=[1] * coarse_bins, bytes_sent=none, bytes_received=none)
            stack = {"stack": 1 + offset, "rank": rank, "thread": 0}
            times = figures(coarse_bins, bin_ns // 8)
            add("samples", **stack, state="useful", samples=sum(times) // 10**6,
                time_ns=sum(times), event_samples=0, events=0)
            add("timeline_samples", **stack, rest=0, start_ns=0, width_ns=8 * bin_ns, time_ns=times)
    return {"format": "mpiprof", "version": 2, **tables}


def measure_page(bench: Bench, name: str, selection: str) -> None:
    """A time to open is beyond that of an empty page."""
    empty, page = bench.folder / "empty.html", bench.folder / "report.html"
    empty.write_text("<!DOCTYPE html>")
    start_s = time.monotonic()
    bench.run([bench.prefix / "bin" / "mpiprof", "report", bench.folder / "profile.json",
               "--format", "html", "-o", page])
    show(f"{name}: s to write", [time.monotonic() - start_s])
    show(f"{name}: MB", [page.stat().st_size / 1e6], 8)
    for what, words in ("s to open", ""), ("s selected", selection):
        show(f"{name}: {what}",
             [seconds_to_screenshot(bench, f"{page.as_uri()}#{words}", 'id="findings-section"')
              - seconds_to_screenshot(bench, empty.as_uri(), "<body>")
              for _ in range(bench.rounds)], 2)


def measure(bench: Bench) -> None:
    heading(f"The HTML report of {RANKS:,} ranks of 2 threads")
    if not shutil.which(BROWSER[0]):
        print("Skipped: there is no chromium.")
        return
    program = bench.compile("mpicc.mpich", str(PROGRAMS / "sequential.c"), *merging_flags(bench))
    for name, detail_ranks, sites in (("folded", 256, 500), ("every rank", RANKS, 40)):
        bench.run([program, str(RANKS), "2", str(sites)], MPIPROF_DETAIL_RANKS=str(detail_ranks))
        measure_page(bench, f"{name}, {sites} sites", "ranks=0")
    heading("The same of 256 ranks with a timeline")
    (bench.folder / "profile.json").write_text(json.dumps(profile_with_timeline(256)))
    measure_page(bench, "30 sites", "ranks=7&from=10&to=50")
