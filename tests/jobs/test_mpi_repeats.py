"""Hot calls, whose arguments and surroundings keep changing, against totals worked out on paper."""

from collections import Counter

from expectations import pairs_of, profile_as_expected
from harness import by_name, only
from user_api import linked_with, regions_of

REPEATS = 2000
# The bytes of a message in each of repeats.c's profiled calls of shift().
TO_OTHER = [4, 12, 0, 6, 1, 2, 1, 1, 5, 20, 40]
TO_SELF = [6, 5]


def bars(site):
    return {bar["least_bytes"]: bar["messages"] for bar in site["sizes"]}


def test_repeats_follow_every_change(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/repeats.c", 2,
                                 *linked_with(job, "mpiprof-dummy"))
    sizes = TO_OTHER + TO_SELF
    assert pairs_of(report) == {
        (sender, receiver): (2 * REPEATS * len(sent), 2 * REPEATS * sum(sent))
        for sender in range(2) for receiver in range(2)
        for sent in [TO_SELF if sender == receiver else TO_OTHER]}
    least_bytes = Counter(1 << size.bit_length() >> 1 for size in sizes)
    for name, way in [("Isend", "sent"), ("Bsend", "sent"), ("Irecv", "received"),
                      ("Recv", "received")]:
        assert by_name(report, f"bytes_{way}")[name] == 2 * REPEATS * sum(sizes)
        site = only(report["mpi"]["sites"], name=f"MPI_{name}", calls=2 * REPEATS * len(sizes))
        assert bars(site) == {least: 2 * REPEATS * count for least, count in least_bytes.items()}
    assert bars(only(report["mpi"]["sites"], name="MPI_Allreduce")) == {0: REPEATS, 4: REPEATS}

    only(report["mpi"]["communicators"], name="renamed", calls=2 * 4 * 1500, bytes_sent=51000)
    only(regions_of(report)["inside"]["mpi_sites"], name="MPI_Bsend", calls=2 * REPEATS,
         bytes_sent=2 * REPEATS * 2)
