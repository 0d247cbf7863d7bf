"""Jobs with many ranks, and ranks with many sites, threads, communicators or requests."""

import json
import re
from collections import Counter, defaultdict

import pytest

from bins import Bins, one_row_for_each_bin, total
from harness import MPICH, OPEN_MPI, PROGRAMS, SOURCE_ROOT, by_name, line_of, only

SCALE = PROGRAMS / "scale"
FUNCTIONS = ["MPI_Send", "MPI_Recv", "MPI_Waitall", "MPI_Allreduce", "MPI_Barrier", "MPI_Bcast",
             "MPI_Isend", "MPI_Alltoall"]


def merging_program(job, build, source, compiler):
    return build(f"scale/{source}", compiler, f"-include{SCALE / 'plain_abi.h'}",
                 SCALE / "driver.c", SCALE / "constructed.c", SCALE / "constructed_bins.c",
                 SOURCE_ROOT / "libmpiprof/backend/merge/tree.c",
                 f"-L{job.lib}", "-lmpiprof-core", f"-Wl,-rpath,{job.lib}")


def constructed_ns(ranks, sites):
    """Each rank's time by function and by line, from the formulas in constructed.h."""
    times = defaultdict(lambda: [0] * ranks)
    for site in range(sites):
        name, line = FUNCTIONS[site // 2 % 8], 1 + site - (site % 16 == 15)
        for rank in range(0, ranks, 2 if site % 10 == 9 else 1):
            ns = ((rank + 1) * (rank + 7 * site + 13) * (site + 1) % 10007 + 10007) * (
                10 if rank == ranks * 2 // 3 else 1000)
            times[name, None][rank] += ns
            times[name, line][rank] += ns
    return times


def assert_constructed(job, ranks, sites):
    report = job.report()
    rows = {(row["name"], row.get("line")): row
            for row in report["mpi"]["functions"] + report["mpi"]["sites"]}
    expected = constructed_ns(ranks, sites)
    assert rows.keys() == expected.keys()
    for key, times in expected.items():
        spread = rows[key]["over_ranks"]
        assert round(rows[key]["time_s"] * 1e9) == sum(times)
        assert spread["mean_s"] * 1e9 == pytest.approx(sum(times) / ranks)
        assert (round(spread["min_s"] * 1e9), spread["min_rank"]) == (min(times),
                                                                      times.index(min(times)))
        assert (round(spread["max_s"] * 1e9), spread["max_rank"]) == (max(times),
                                                                      times.index(max(times)))
    assert sum(rank["stands_for"] for rank in report["ranks"]) == report["job"]["ranks"] == ranks
    assert report["job"]["missing_rank_count"] == 0
    assert report["job"]["programs"] == [{"command": "./solver input", "first_rank": 0,
                                          "ranks": ranks}]
    assert sum(pair["messages"] for pair in report["mpi"]["pairs"]) == 60 * ranks
    for table, count in (("files", "writes"), ("communicators", "calls")):
        other = sum(row[count] for row in report["mpi"][table] if row["other"])
        named = sum(row[count] for row in report["mpi"][table] if not row["other"])
        world_calls, own_names = (0, 65_536) if table == "files" else (10 * ranks, 65_535)
        assert (named - world_calls, other) == (min(ranks, own_names), max(0, ranks - own_names))
    sampled = Counter(2 + (rank + step) % sites // 4
                      for rank in range(ranks) for step in range(sites // 2))
    assert sampled == {row["line"]: round(row["self_s"] * 1000)
                       for row in report["samples"]["lines"] if row["self_s"]}

    text = job.full_text()
    assert f"{ranks:,} ranks x 2 threads on {-(-ranks // 32):,} hosts" in text
    assert re.fullmatch(r"([ -~]{0,100}\n){1,400}", text.replace(f"{job.folder}/", ""))
    assert re.search(rf"mean useful time first\n.*\n *{ranks * 2 // 3} ", text)
    return report


@pytest.mark.wide
def test_4096_ranks_under_smpi(job, build):
    job.run("smpirun", "-np", 4096, "-platform", SCALE / "cluster.xml",
            "--cfg=smpi/privatization:no", "--cfg=smpi/simulate-computation:no",
            merging_program(job, build, "simulated.c", "smpicc"), 2, 20)
    assert len(assert_constructed(job, 4096, 20)["ranks"]) <= 73


@pytest.mark.wide
def test_100000_constructed_ranks(job, build):
    job.run(merging_program(job, build, "sequential.c", MPICH), 100_000, 2, 10)
    assert len(assert_constructed(job, 100_000, 10)["ranks"]) <= 73
    assert "MPIPROF_DETAIL_RANKS=100000" in job.text()


@pytest.mark.wide
@pytest.mark.parametrize("ranks, sites", [(256, 100), (10_000, 10)])
def test_the_timeline_stays_small_and_keeps_its_sums(job, build, ranks, sites):
    program = merging_program(job, build, "sequential.c", MPICH)
    job.run(program, ranks, 2, sites, MPIPROF_OUTPUT="plain")
    job.run(program, ranks, 2, sites, CONSTRUCTED_BINS=1)
    for name in "plain", "profile":
        job.run(job.mpiprof, "report", name, "--format", "rows", "-o", f"{name}.rows")
    sizes = [(job.folder / name).stat().st_size for name in ("plain.rows", "profile.rows")]
    assert 0 < sizes[1] - sizes[0] < 6 << 20
    bins = Bins(job.folder / "profile.rows")
    for table, divided in ("states", "thread_states"), ("mpi_calls", "mpi_calls"):
        assert total(bins.rows(table), "time_ns") == total(bins.saved[divided], "time_ns")


def unpacked(items):
    """The rows of a table, by the manual's rules for blocks."""
    for item in items:
        if isinstance(item, dict):
            yield from one_row_for_each_bin([item]) if "width_ns" in item else [item]
            continue
        count, columns = item
        values = {name: [] for name in columns}
        for name, entries in columns.items():
            for entry in entries:
                repeats, first, step = (*entry, 0)[:3] if isinstance(entry, list) else (1, entry, 0)
                values[name] += [first + n * step if step else first for n in range(repeats)]
        assert {len(column) for column in values.values()} == {count}
        yield from (dict(zip(values, row)) for row in zip(*values.values()))


def test_a_large_profile_is_packed_and_loses_nothing(job, build):
    program = merging_program(job, build, "sequential.c", MPICH)
    job.run(program, 8, 2, 100, CONSTRUCTED_BINS=1, MPIPROF_OUTPUT="small")
    small = json.loads(job.text("small.json"))
    assert small["version"] == 2 and small["mpi_calls"] == job.saved("small")["mpi_calls"]

    job.run(program, 64, 2, 100, CONSTRUCTED_BINS=1)
    packed, rows = json.loads(job.text("profile.json")), job.saved()
    assert (packed.pop("version"), rows.pop("version"), rows.pop("format")) == (3, 2, "mpiprof")
    assert packed["ranks"] == rows["ranks"] and isinstance(packed["mpi_calls"][0], list)
    for table in rows:
        assert list(unpacked(packed[table])) == list(unpacked(rows[table])), table
    assert total(unpacked(packed["mpi_calls"]), "time_ns") == sum(
        sum(times) for (_, line), times in constructed_ns(64, 100).items() if line)
    assert 5 * len(job.text("profile.json")) < len(json.dumps(rows))

    (job.folder / "again.json").write_text(json.dumps(json.loads(job.text("profile.json")),
                                                      sort_keys=True, indent=1))
    assert job.report("again.json") == job.report()


def test_the_benchmarks_shortcuts_give_rank_0_the_same_rows(job, build):
    command = merging_program(job, build, "sequential.c", MPICH), 600, 2, 20
    job.run(*command, CONSTRUCTED_BINS=1, MPIPROF_OUTPUT="whole")
    job.run(*command, CONSTRUCTED_BINS=1, CONSTRUCTED_WHOLE=20, CONSTRUCTED_RECORD="letters")
    job.run(*command, CONSTRUCTED_BINS=1, CONSTRUCTED_REPLAY="letters", MPIPROF_OUTPUT="again")
    whole, recorded = job.saved("whole"), job.saved()
    assert job.saved("again") | {"job": recorded["job"]} == recorded
    for table in whole.keys() - {"format", "version"}:
        assert len(recorded[table]) == len(whole[table]), table


@pytest.mark.parametrize("ranks, paths", [(40, 400),
                                          pytest.param(256, 2000, marks=pytest.mark.wide),
                                          pytest.param(2000, 100, marks=pytest.mark.wide)])
def test_stacks_that_no_two_ranks_share_are_bounded(job, build, ranks, paths):
    """Each rank has ten times as many stacks as paths."""
    job.run(merging_program(job, build, "sequential.c", MPICH), ranks, 2, 20,
            CONSTRUCTED_PATHS=paths)
    samples = assert_constructed(job, ranks, 20)["samples"]
    assert round(only(samples["functions"], function="main")["total_s"] * 1000) == 10 * ranks
    saved = job.saved()
    assert len(saved["stacks"]) <= 32_768 + 50
    assert len(saved["samples"]) <= 131_072 + 20 * ranks


@pytest.mark.parametrize("detail_ranks", [16, 300])
def test_ranks_merge_exactly_past_64_bits(job, build, detail_ranks):
    """The factors are those of driver.c."""
    program = merging_program(job, build, "sequential.c", MPICH)
    job.run(program, 300, 2, 20, MPIPROF_DETAIL_RANKS=detail_ranks)
    assert_constructed(job, 300, 20)
    plain = job.saved()
    job.run(program, 300, 2, 20, MPIPROF_DETAIL_RANKS=detail_ranks, MPIPROF_OUTPUT="huge",
            CONSTRUCTED_HUGE=1)
    huge = job.saved("huge.json")
    time_factor, count_factor = 10**12 + 1, 10**18 + 1
    for table, counts in [("threads", ()), ("extremes", ()), ("mpi_sizes", ["messages"]),
                          ("mpi_calls", ["calls", "timed_calls", "bytes_sent", "bytes_received"]),
                          ("mpi_waits", ["calls", "bytes"]), ("openmp_constructs", ["count"]),
                          ("samples", ["samples"]), ("mpi_pairs", ["messages", "bytes"])]:
        assert huge[table] == [
            {name: value * time_factor if value and (name[-3:] == "_ns" or name in ("min", "max"))
             else value * count_factor if name in counts else value for name, value in row.items()}
            for row in plain[table]]
    report = job.report("huge.json")
    for (name, line), times in constructed_ns(300, 20).items():
        row = only(report["mpi"]["sites"], name=name, line=line) if line else only(
            report["mpi"]["functions"], name=name)
        assert sum(times) * time_factor > 2**63
        assert row["time_s"] == pytest.approx(sum(times) * time_factor / 1e9, rel=1e-14)
        assert row["over_ranks"]["max_s"] == pytest.approx(max(times) * time_factor / 1e9)


@pytest.mark.parametrize("ranks, setting, folded", [(256, None, False), (257, None, True),
                                                    (300, " 300 ", False), (300, "9" * 30, False)])
def test_the_setting_says_how_many_ranks_keep_their_rows(job, build, ranks, setting, folded):
    job.run(merging_program(job, build, "sequential.c", MPICH), ranks, 2, 20,
            MPIPROF_DETAIL_RANKS=setting)
    report = assert_constructed(job, ranks, 20)
    assert (report["job"]["folded_rank_count"] > 0) == folded
    assert folded or [rank["rank"] for rank in report["ranks"]] == list(range(ranks))


def test_real_ranks_fold(job, build, mpi):
    """Open MPI is slow to start 64 ranks, which a wide test makes it do."""
    ranks = 24 if mpi.is_open_mpi else 64
    yielding = build("tools/yield_when_idle.c", "gcc", "-shared", "-fPIC")
    outcome = job.run(*mpi.launch(ranks), build("mpi/ring.c", mpi), MPIPROF_DETAIL_RANKS=16,
                      LD_PRELOAD=f"{job.libmpiprof}:{yielding}")
    assert outcome.warnings == [] and job.state_files() == []
    report = job.report()
    other = only(report["ranks"], rank=None)
    assert other["stands_for"] == report["job"]["folded_rank_count"]
    assert len(report["ranks"]) - 1 == ranks - other["stands_for"] <= 26
    only(report["mpi"]["sites"], name="MPI_Send", line=line_of("mpi/ring.c", "send"),
         calls=5 * ranks, bytes_sent=2000 * ranks)
    assert sum(pair["bytes"] for pair in report["mpi"]["pairs"]) == 2000 * ranks
    assert job.run(job.mpiprof, "report", job.folder / "profile.json").stdout == job.text()


@pytest.fixture
def grown(job, build):
    program = build("scale/growth.c", OPEN_MPI, "-O0", "-pthread")
    return lambda kind, count: job.profile(*OPEN_MPI.launch(1), program, kind, count)


def all_rows(job):
    return job.run(job.mpiprof, "report", "profile.json", "--all").stdout


def test_sites_past_the_cap_share_a_marked_row(job, grown):
    report = grown("sites", 5000)
    placed = only(report["mpi"]["sites"], name="MPI_Barrier", other=False,
                  line=line_of("scale/growth.c", "sites"))
    other = only(report["mpi"]["sites"], name="MPI_Barrier", other=True, line=None)
    assert 4090 <= placed["calls"] <= 4096 and placed["calls"] + other["calls"] == 5000
    only(report["sources"], name="sites", status="truncated")
    assert re.search(rf"MPI_Barrier +\(other\) .* {other['calls']}\b", all_rows(job))


def test_communicators_past_the_cap_share_a_marked_row(job, grown):
    report = grown("communicators", 1500)
    parts = [row for row in report["mpi"]["communicators"]
             if (row["name"] or "").startswith("part")]
    other = only(report["mpi"]["communicators"], other=True)
    assert 1020 <= len(parts) <= 1024
    assert sum(row["calls"] for row in parts) + other["calls"] == 1500
    only(report["sources"], name="communicators", status="truncated")
    assert re.search(r"^\(other communicators\) ", all_rows(job), re.MULTILINE)


def test_1024_threads(job, grown):
    report = grown("threads", 1024)
    calls = job.saved()["mpi_calls"]
    assert len({row["thread"] for row in calls if row["name"] == "MPI_Barrier"}) == 1024
    assert len(report["threads"]) == 1024
    assert by_name(report, "calls")["Barrier"] == 1024
    assert len(job.full_text().splitlines()) < 300


def test_100000_pending_requests(grown):
    assert by_name(grown("requests", 100_000), "bytes_received") == {"Irecv": 400_000}
