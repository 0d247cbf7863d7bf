"""What it costs to place mpi4py's calls at the script's lines."""

import importlib.util
import sys
from typing import List

from bench_mpi_calls import floor_library, two_ranks
from measuring import BARE, SOURCES, Bench, Profiler, heading, show, under

TARGET_PERCENT = 10
ROUNDS = 5000


def round_trips_ns(bench: Bench, profiler: Profiler) -> List[float]:
    """With the profile stopped, and running."""
    command = under(profiler, sys.executable, SOURCES / "pingpong.py", str(ROUNDS))
    return [float(word) for word in bench.run([*two_ranks("openmpi"), *command]).split()]


def measure(bench: Bench) -> None:
    if not importlib.util.find_spec("mpi4py"):
        print(f"\nSkipped Python: {sys.executable} needs an mpi4py for Open MPI.")
        return
    runs = [(round_trips_ns(bench, BARE), round_trips_ns(bench, bench.ours))
            for _ in range(bench.rounds)]
    floor = Profiler("floor", floor_library(bench))
    floors = [round_trips_ns(bench, floor) for _ in range(bench.rounds)]
    heading("An mpi4py ping-pong of 8 bytes")
    show("bare round trip, us", [bare[1] / 1000 for bare, _ in runs])
    show("% added to a bare run", [100 * (ours[1] / bare[1] - 1) for bare, ours in runs],
         TARGET_PERCENT)
    show("% added to the profile stopped", [100 * (ours[1] / ours[0] - 1) for _, ours in runs],
         TARGET_PERCENT)
    show("the same with no profiler", [100 * (bare[1] / bare[0] - 1) for bare, _ in runs])
    show("the same with two clock reads a call", [100 * (on / off - 1) for off, on in floors])
