"""A million ranks of 256 threads for 30 days, whose sums are far past 64 bits."""

import csv
import json
import re

import pytest

from harness import Job, only
from test_exports import by_callgrind_annotate, export
from written import SECOND, Written

RANKS, THREADS, WALL_S = 10**6, 256, 30 * 86400
ALL_THREADS = RANKS * THREADS
OTHER = 2**31 - 1
# Each thread's.
USEFUL_S, MPI_S, WAIT_S = WALL_S * 6 // 10, WALL_S * 3 // 10, WALL_S // 10
CALLS, BYTES, CYCLES = 10**11 + 1, 10**15 + 1, 3 * 10**9 * WALL_S
# Each rank's. Their sum just fits in 64 bits.
MESSAGES = 9 * 10**12 + 1


def close_to(value):
    return pytest.approx(value, rel=1e-14)


def add_ranks(profile, rank, ranks, places):
    """`ranks` ranks that are all alike, as rows of `rank`."""
    site, region, hot = places
    folded, scale = ranks if rank == OTHER else None, ranks * SECOND
    profile.add("ranks", rank=rank, wall_ns=WALL_S * scale, folded=folded,
                command=None if folded else "./app")
    profile.add("mpi_pairs", **{"from": rank, "to": rank}, messages=MESSAGES * ranks,
                bytes=BYTES * THREADS * ranks)
    profile.add("heaps", rank=rank, peak_bytes=2**44 * ranks, live_bytes=0, sampled_bytes=0,
                exact_bytes=0)
    for thread in range(THREADS):
        owner = {"rank": rank, "thread": thread}
        profile.add("threads", **owner, role="openmp" if thread else "main", folded=folded,
                    useful_ns=USEFUL_S * scale, mpi_ns=MPI_S * scale, idle_ns=0,
                    openmp_wait_ns=WAIT_S * scale, openmp_overhead_ns=0, cpu_ns=WALL_S * scale)
        profile.add("mpi_calls", name="MPI_Send", **site, **owner, calls=CALLS * ranks,
                    timed_calls=CALLS * ranks, time_ns=MPI_S * scale, bytes_sent=BYTES * ranks,
                    bytes_received=0)
        profile.add("openmp_constructs", kind="parallel", **region, **owner, count=ranks,
                    time_ns=WALL_S * scale, work_ns=USEFUL_S * scale, wait_ns=WAIT_S * scale,
                    closing_wait_ns=WAIT_S * scale)
        profile.add("openmp_threads", **owner, synchronisation_ns=0, imbalance_ns=WAIT_S * scale,
                    limited_ns=0, in_regions_ns=WALL_S * scale)
        profile.add("samples", stack=hot, state="useful", **owner, samples=100 * USEFUL_S * ranks,
                    time_ns=USEFUL_S * scale, event_samples=0, events=0)
        profile.add("named_region_threads", region=1, **owner, calls=CALLS * ranks, folded=folded,
                    useful_ns=USEFUL_S * scale, mpi_ns=MPI_S * scale, openmp_wait_ns=0,
                    openmp_overhead_ns=0, before_init_ns=0, serial=0)
        for counter, count in (("cycles", CYCLES), ("instructions", 2 * CYCLES)):
            profile.add("counters", scope="thread", **owner, counter=counter, count=count * ranks,
                        scaled=0)


def save_huge_profile(job):
    profile = Written(WALL_S, present=[]).stack(0, "main", "solve")
    hot = profile.places
    places = profile.place("exchange", 10), profile.place("solve", 20), hot
    profile.tables["job"][0]["ranks"] = RANKS
    profile.add("named_regions", region=1, name="step")
    profile.add("folded", program="./app", first_rank=1, ranks=RANKS - 1)
    add_ranks(profile, 0, 1, places)
    add_ranks(profile, OTHER, RANKS - 1, places)
    profile.save(job)


@pytest.fixture(scope="module")
def huge(prefix, tmp_path_factory):
    job = Job(prefix, tmp_path_factory.mktemp("huge"))
    save_huge_profile(job)
    return job


def assert_totals(report, runs=1):
    threads = runs * ALL_THREADS
    assert not report["job"]["time_overflows"]
    site = only(report["mpi"]["sites"], name="MPI_Send")
    assert (site["time_s"], site["calls"], site["bytes_sent"]) == close_to(
        (MPI_S * threads, CALLS * threads, BYTES * threads))
    assert site["over_ranks"]["mean_s"] == close_to(MPI_S * threads / RANKS)
    assert only(report["openmp"]["constructs"])["wait_s"] == close_to(WAIT_S * threads)
    assert only(report["samples"]["functions"], function="solve")["self_s"] == close_to(
        USEFUL_S * threads)
    assert only(report["regions"])["time_s"] == close_to((USEFUL_S + MPI_S) * threads)
    assert report["efficiency"]["parallel"] == pytest.approx(0.6)


def test_json(huge):
    report = huge.report()
    assert_totals(report)
    assert only(report["mpi"]["pairs"], to=None)["messages"] == MESSAGES * (RANKS - 1)


def test_merge_is_exact(huge):
    huge.run(huge.mpiprof, "merge", "-o", "sum", "profile", "profile")
    assert_totals(huge.report("sum.json"), runs=2)
    saved = json.loads(huge.text("sum.json"))
    assert sum(row["bytes_sent"] for row in saved["mpi_calls"]) == 2 * BYTES * ALL_THREADS
    assert sum(row["count"] for row in saved["counters"]) == 2 * 3 * CYCLES * ALL_THREADS


def test_text(huge):
    text = huge.run(huge.mpiprof, "report", "profile", "--all").stdout
    assert re.search(r"Useful work .* 60\.0%", text) and re.search(r"solve +60\.0%", text)
    assert f"{CALLS * ALL_THREADS:,}" in text and f"{BYTES * ALL_THREADS / 2**70:.0f} ZiB" in text
    assert "cut off" not in text and max(map(len, text.splitlines())) <= 100


def test_callgrind_takes_units_that_fit(huge):
    def total(event):
        return by_callgrind_annotate(huge, event)["PROGRAM TOTALS"]

    assert total("cpu_ms") == close_to(USEFUL_S * ALL_THREADS * 1000)
    assert total("openmp_wait_ms") == close_to(WAIT_S * ALL_THREADS * 1000)
    assert total("mpi_calls_x1000") == close_to(CALLS * ALL_THREADS / 1000)
    assert total("samples") == close_to(100 * USEFUL_S * ALL_THREADS)


def test_pprof_takes_units_that_fit(huge):
    raw = huge.run("go", "tool", "pprof", "-raw", export(huge, "pprof"), HOME=huge.folder).stdout
    types, rows = re.search(r"Samples:\n(.*)\n((?: .*\n)+)", raw).groups()
    columns = zip(*(map(int, row.partition(":")[0].split()) for row in rows.splitlines()))
    assert dict(zip(types.replace("[dflt]", "").split(), map(sum, columns))) == {
        "cpu/milliseconds": USEFUL_S * ALL_THREADS * 1000,
        "real/milliseconds": USEFUL_S * ALL_THREADS * 1000,
        "samples/count": 100 * USEFUL_S * ALL_THREADS,
        "mpi/milliseconds": MPI_S * ALL_THREADS * 1000,
        "mpi_calls_x1000/count": CALLS * ALL_THREADS // 1000,
        "openmp_wait/milliseconds": WAIT_S * ALL_THREADS * 1000}


def test_folded_stacks_and_csv(huge):
    assert export(huge, "folded").read_text() == f"main;solve {USEFUL_S * ALL_THREADS * 10**6}\n"
    site = only(list(csv.DictReader(export(huge, "csv").read_text().splitlines())), kind="mpi_site")
    assert (float(site["time_s"]), float(site["bytes_sent"])) == close_to(
        (MPI_S * ALL_THREADS, BYTES * ALL_THREADS))


@pytest.mark.parametrize("spelling, accepted", [
    ("85070591730234615865843651857942052863", True), ("1e30", True),
    ("12345678901234567890123.0", True), ("1234567890123456789012e1", True),
    ("85070591730234615865843651857942052864", False), ("9" * 100, False), ("1e40", False),
    ("-12345678901234567890", False)])
def test_the_range_of_a_saved_sum(job, spelling, accepted):
    Written(1).site("MPI_Send", "main", 1, 1).save(job)
    text = job.text("profile.json").replace('"bytes_sent": 0', f'"bytes_sent": {spelling}')
    (job.folder / "profile.json").write_text(text)
    if accepted:
        assert only(job.report()["mpi"]["sites"])["bytes_sent"] == close_to(float(spelling))
    else:
        assert job.run(job.mpiprof, "report", "profile", status=1).warnings
