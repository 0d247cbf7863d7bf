"""What the profiler adds to a small call on a file, and to a shell that inherits the preload."""

import time
from typing import Dict, List

from measuring import BARE, Bench, Profiler, figures_by_name, heading, show, under

TARGET_READS = {"write": 3, "fputc": 1, "fwrite": 1}
SHELLS = 200


def shell_us(bench: Bench, profiler: Profiler) -> float:
    start_s = time.monotonic()
    bench.run(under(profiler, "sh", "-c", f"for _ in $(seq {SHELLS}); do sh -c :; done"))
    return (time.monotonic() - start_s) * 1e6 / SHELLS


def measure(bench: Bench) -> None:
    program = bench.compile("gcc", "io_cost.c", "-fopenmp", "-pthread")
    added: Dict[str, List[float]] = {}
    for _ in range(bench.rounds):
        bare, profiled = (figures_by_name(bench.run(under(profiler, program)))
                          for profiler in (BARE, bench.ours))
        read_ns = bare.pop("clock")[0]
        for name in bare:
            added.setdefault(name, []).append((profiled[name][0] - bare[name][0]) / read_ns)
    heading("Clock reads that the profiler adds to a call on a file")
    for name, values in added.items():
        show(name, values, TARGET_READS.get(name))
    heading("Microseconds that the preload adds to the start of a shell")
    show("sh -c :", [shell_us(bench, bench.ours) - shell_us(bench, BARE)
                     for _ in range(bench.rounds)])
