"""Counts and bytes, against totals worked out on paper."""

from collections import Counter

import pytest

from expectations import assert_expectations, pairs_of, profile_as_expected, require_function
from harness import MPICH, by_name, line_of, only


def test_collectives(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/collectives.c", 3)
    assert pairs_of(report) == {}


def test_every_way_to_end_a_receive(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/receives.c", 1)
    sent = sum(by_name(report, "bytes_sent").values())
    assert sent == sum(by_name(report, "bytes_received").values()) == pairs_of(report)[0, 0][1]


def test_freed_requests_hold_nothing_up(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/freed_requests.c", 2)
    only(report["sources"], name="freed receives", status="truncated")


@pytest.mark.parametrize("threads", [0, 1, 2])
def test_a_freed_receive_s_error_stays_unraised(job, build, threads):
    source = "mpi/freed_requests.c"
    report = profile_as_expected(job, build, MPICH, source, 2, TRUNCATE=1, THREADS=threads)
    only(report["mpi"]["sites"], line=line_of(source, "beside_truncated"), bytes_received=40)


def test_histogram_counts_what_arrived(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/receives.c", 1)
    site = only(report["mpi"]["sites"], name="MPI_Irecv", calls=100)
    assert {bar["least_bytes"]: bar["messages"] for bar in site["sizes"]} == {
        0: 1, 1: 1, 2: 2, 4: 4, 8: 8, 16: 16, 32: 32, 64: 36}


def test_failed_calls_and_null_peers_move_nothing(job, build, mpi):
    report = job.profile(*mpi.launch(2), build("mpi/nothing_moves.c", mpi))
    assert by_name(report, "bytes_sent") == {"Send": 24}
    assert by_name(report, "bytes_received") == {"Irecv": 8}
    assert pairs_of(report) == {(0, 1): (3, 24)}
    assert sum(bar["messages"] for site in report["mpi"]["sites"] for bar in site["sizes"]) == 4
    assert by_name(report, "calls")["Send"] == 2 * 5 + 3


def test_truncated_persistent_receives_and_absent_neighbours_bring_nothing(job, build, mpi):
    report = job.profile(*mpi.launch(2), build("mpi/nothing_arrives.c", mpi))
    among_neighbours = {} if mpi.is_open_mpi else {"Neighbor_alltoallv": 8}
    assert by_name(report, "bytes_sent") == {"Send": 24, **among_neighbours}
    assert by_name(report, "bytes_received") == among_neighbours
    assert only(report["mpi"]["sites"], name="MPI_Start")["sizes"] == []


def test_requests_that_come_back_with_new_handles(job, build, mpi):
    source = "mpi/restarted_sends.c"
    outcome = job.preloaded(*mpi.launch(2), build(source, mpi))
    assert (int(outcome.stdout) > 0) == mpi.is_open_mpi
    report = job.report()
    assert_expectations(report, source)
    assert pairs_of(report) == {(0, 1): (6 + 120, 600000 + 11997660)}


def test_failed_requests_look_the_same_with_the_profiler_s_statuses(job, build, mpi):
    source = "mpi/ignored_statuses.c"
    command = [*mpi.launch(1), build(source, mpi)]
    cases = job.run(*command).stdout.splitlines()
    assert len(cases) >= 45 and any("raised" in case for case in cases)
    assert job.preloaded(*command).stdout.splitlines() == cases
    only(job.report()["mpi"]["sites"], line=line_of(source, "good"), bytes_received=8 * len(cases))


@pytest.mark.wide
def test_sizes_past_2_gib(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/huge.c", 2)
    assert pairs_of(report) == {(0, 1): (2, 8 << 30)}


def test_reused_handles_and_world_ranks(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/handles.c", 3)
    assert pairs_of(report) == {(0, 1): (2, 20), (1, 2): (2, 20), (2, 0): (2, 20), (2, 1): (1, 7)}
    for line in job.run(*mpi.launch(3), build("mpi/handles.c", mpi)).stdout.splitlines():
        assert "0" not in line.split(), "no handle came back, so this test shows nothing"


def test_communicators_by_name_or_by_place_of_creation(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/handles.c", 3)
    communicators = report["mpi"]["communicators"]
    assert len(communicators) == 3
    only(communicators, name="MPI_COMM_WORLD", size=3, calls=30, bytes_sent=55, bytes_received=110)
    only(communicators, name=None, line=line_of("mpi/handles.c", "split"), calls=12, bytes_sent=60)
    named = only(communicators, name="coast & <sea>", size=3, bytes_sent=7, bytes_received=7)
    wait = only(report["mpi"]["sites"], line=line_of("mpi/handles.c", "wait"))
    assert named["time_s"] >= wait["max_s"] > 0.1


def test_one_sided(job, build, mpi):
    profile_as_expected(job, build, mpi, "mpi/one_sided.c", 2)


@pytest.mark.parametrize("component", ["default", "^ompio"])
def test_files(job, build, mpi, component):
    if component != "default" and not mpi.is_open_mpi:
        pytest.skip("MPICH has one MPI-IO layer")
    report = profile_as_expected(job, build, mpi, "mpi/files.c", 2,
                                 OMPI_MCA_io=None if component == "default" else component)
    calls = by_name(report, "calls")
    assert len(calls) == 15 and set(calls.values()) == {2}
    first = only(report["mpi"]["files"], path="first.dat", writes=6, bytes_written=2260, reads=6,
                 bytes_read=3080)
    assert first["write_bytes_per_s"] == pytest.approx(2260 / first["write_s"])
    only(report["mpi"]["files"], path=None, bytes_written=10)


def test_partitioned_and_persistent_collective(job, build, mpi):
    require_function(mpi, "Psend_init")
    report = profile_as_expected(job, build, mpi, "mpi/mpi4.c", 2, "-DHAS_MPI_4")
    assert pairs_of(report) == {(0, 1): (4, 96 + 32), (1, 0): (2, 32)}
    assert ("MPI_Isendrecv_replace, so" in " ".join(job.text().split())) != mpi.is_open_mpi


def test_large_counts(job, build, mpi):
    require_function(mpi, "Send_c")
    profile_as_expected(job, build, mpi, "mpi/large_count.c", 2)


@pytest.mark.parametrize("seed, ranks", [(1, 2), (2, 3), (3, 5)])
def test_random_traffic_agrees_with_its_own_tally(job, build, mpi, seed, ranks):
    report = job.profile(*mpi.launch(ranks), build("mpi/random_traffic.c", mpi), seed)
    calls, sent, received, messages, pair_bytes = (Counter() for _ in range(5))
    for rank in range(ranks):
        for kind, *words in map(str.split, job.text(f"tally.{rank}").splitlines()):
            if kind == "pair":
                messages[int(words[0]), int(words[1])] += 1
                pair_bytes[int(words[0]), int(words[1])] += int(words[2])
            else:
                calls[words[0]] += 1
                sent[words[0]] += int(words[1])
                received[words[0]] += int(words[2])
    assert sum(messages.values()) == 300
    assert pairs_of(report) == {pair: (messages[pair], pair_bytes[pair]) for pair in messages}
    assert by_name(report, "bytes_sent") == +sent
    assert by_name(report, "bytes_received") == +received
    assert {name: by_name(report, "calls")[name] for name in calls} == calls
