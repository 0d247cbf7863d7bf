"""What a traced MPI call costs, beside what EZTrace adds to it."""

import statistics
from typing import List

from bench_mpi_calls import added_ns, show_reads, two_ranks
from measuring import Bench, Word, heading, show, under

MOST_OF_EZTRACE = 1 / 3
# EZTrace does not wrap queries.
COMPARED = ("poll", "collective", "derived", "halo", "pingpong", "crowded")


def measure(bench: Bench) -> None:
    program = bench.compile("mpicc.openmpi", "mpi_call_cost.c", "-pthread")
    traced: List[Word] = [*two_ranks("openmpi"), "env", "MPIPROF_TRACE=on",
                          *under(bench.ours, program)]
    ours = added_ns(bench, traced, bench.rounds)
    show_reads("traced", ours, statistics.median(ours["clock"]))
    for peer in bench.peers:
        if peer.name == "EZTrace":
            # One round, as it writes gigabytes here.
            theirs = added_ns(bench, [*two_ranks("openmpi"), *under(peer, program)], 1)
            heading("A traced call's added time, over EZTrace's")
            for case in COMPARED:
                show(case, [ns / theirs[case][0] for ns in ours[case]], round(MOST_OF_EZTRACE, 3))
