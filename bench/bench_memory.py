"""The memory that the profiler adds to a running rank."""

from typing import Dict

from measuring import BARE, Bench, Profiler, figures_by_name, heading, show, under

THREADS = 32
STAGES = ("short", "long", "long_anonymous", "threads")


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "memory_cost.c", "-pthread", f"-DTHREADS={THREADS}")

    def added_kib(profiler: Profiler) -> Dict[str, float]:
        bare, profiled = (
            figures_by_name(bench.run(["mpirun.openmpi", "-np", "2", *under(each, program)]))
            for each in (BARE, profiler))
        return {stage: profiled[stage][0] - bare[stage][0] for stage in STAGES}

    heading("Resident memory added while the job runs")
    runs = [added_kib(bench.ours) for _ in range(bench.rounds)]
    show("MiB a rank", [run["long"] / 1024 for run in runs], 3)
    # The rest is the state file, and pages of libraries, which a host's ranks share.
    show("of that, anonymous", [run["long_anonymous"] / 1024 for run in runs])
    show("KiB a thread", [(run["threads"] - run["long"]) / THREADS for run in runs], 256)
    show("KiB of growth in 10 times the run", [run["long"] - run["short"] for run in runs], 64)
    for peer in bench.peers:
        show(f"MiB a rank, {peer.name}",
             [added_kib(peer)["long"] / 1024 for _ in range(bench.rounds)])
