"""What the profiler adds to a small call on a file."""

from measuring import Bench, figures_by_name, heading, show, under

TARGET_READS = {"write": 3, "fputc": 1, "fwrite": 1}


def measure(bench: Bench) -> None:
    program = bench.compile("gcc", "io_cost.c", "-fopenmp", "-ldl")
    rounds = [figures_by_name(bench.run(under(bench.ours, program))) for _ in range(bench.rounds)]
    heading("Clock reads that the profiler adds to a call on a file")
    for name in list(rounds[0])[1:]:
        show(name, [added[name][0] / added["clock"][0] for added in rounds], TARGET_READS.get(name))
