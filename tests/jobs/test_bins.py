"""The time bins that a job records, against the times that its program took itself."""

import re
from collections import Counter

import pytest

from background import started, status_with
from bins import Bins, total
from harness import MPICH, OPEN_MPI, line_of, only
from hosts import require_namespaces
from test_hosts import launch, on_first  # noqa: F401
from user_api import linked_with

PHASES, THREADS = "timeline/phases.c", "timeline/threads.c"
IN_OTHER_TIME = 'set -- unshare --time --monotonic=12345 "$@"'
# Sites and bytes are read less often where that is slow, as in a build without optimisation.
BLUR_NS = 60_000_000


class Marks(dict):
    """On the job's axis, by the first rank's clock."""

    def __init__(self, output, bins):
        clock = bins.clocks[0]
        for name, counter, ns in re.findall(r"^(\w+) (\d+) (\d+)$", output, re.MULTILINE):
            ticks = min(int(counter), int(ns), key=lambda each: abs(each - clock["zero_ticks"]))
            self[name] = (ticks - clock["zero_ticks"]) * clock["span_ns"] // clock["span_ticks"]

    def inside(self, rows, first, last):
        """The rows whose bins lie wholly between two marks."""
        return [row for row in rows
                if self[first] <= row["start_ns"] <= self[last] - row["width_ns"]]

    def share(self, rows, first, last, column="time_ns"):
        """The part of a figure whose bins touch the stretch between two marks."""
        near = [row for row in rows if self[first] - BLUR_NS - row["width_ns"] < row["start_ns"]
                < self[last] + BLUR_NS]
        return total(near, column) / total(rows, column)


def main_state(rows):
    """But for waiting for a core."""
    times = Counter()
    for row in rows:
        times[row["state"]] += row["time_ns"] * (row["state"] != "cpu_wait")
    ((state, ns),) = times.most_common(1)
    assert ns > 0.8 * sum(times.values()), times
    return state


def check_full(bins, rank):
    """The main thread's states fill each bin of its run."""
    clock, rows = only(bins.clocks, rank=rank), bins.rows("states", rank=rank, thread=0)
    width_ns = rows[0]["width_ns"]
    starts = range((clock["start_ns"] // width_ns + 1) * width_ns, clock["end_ns"] - width_ns,
                   width_ns)
    assert 50 <= len(starts) < 240
    for start_ns in starts:
        assert total(rows, "time_ns", start_ns=start_ns) == pytest.approx(width_ns, rel=0.02)


def phases(job, build, mpi):
    return build(PHASES, mpi, *linked_with(job))


def test_each_phase_lies_in_its_bins(job, build, mpi):
    output = job.run(*mpi.launch(2), phases(job, build, mpi)).stdout
    bins = Bins(job.folder / "profile.json")
    bins.check_sums()
    check_full(bins, 0)
    check_full(bins, 1)
    for clock, rank in zip(bins.clocks, bins.saved["ranks"]):
        assert clock["uncertainty_ns"] == 0
        assert clock["end_ns"] - clock["start_ns"] == pytest.approx(rank["wall_ns"], rel=1e-3)
    marks = Marks(output, bins)

    for rank, first, last, state in [(0, "start", "sleep", "useful"), (0, "late", "end", "useful"),
                                     (0, "sleep", "poll", "blocked"), (1, "wait", "nap", "mpi"),
                                     (1, "nap", "woken", "blocked")]:
        assert main_state(marks.inside(bins.rows("states", rank=rank), first, last)) == state
    polling = marks.inside(bins.rows("states", rank=0), "poll", "output")
    assert total(polling, "time_ns", state="mpi") == pytest.approx(
        total(bins.saved["mpi_calls"], "time_ns", name="MPI_Iprobe"), abs=BLUR_NS)

    moved = bins.rows("bytes", rank=0)
    assert marks.share(moved, "start", "sleep", "bytes_sent") == 1
    assert marks.share(moved, "output", "late", "bytes_written") == 1
    growth = moved[-1]["rss_bytes"] - marks.inside(moved, "poll", "output")[0]["rss_bytes"]
    assert growth == pytest.approx(32 << 20, rel=0.1)

    for table in "mpi_calls", "mpi_waits":
        wait = bins.at_line(table, line_of(PHASES, "long_wait"), rank=1)
        assert marks.share(wait, "wait", "nap") == 1
        assert all(row["time_ns"] <= 1.01 * row["width_ns"] for row in wait)
        late = bins.at_line(table, line_of(PHASES, "late_site"), rank=1)
        assert marks.share(late, "woken", "done") == 1
    assert total(bins.rows("mpi_calls", rank=0), "calls", rest=1) > 0
    assert marks.share(bins.rows("io_sites", name="write"), "output", "late") == 1
    assert marks.share(bins.rows("regions"), "output", "late") == 1
    assert marks.share(bins.in_function("early_work"), "start", "sleep") == 1
    assert marks.share(bins.in_function("late_work"), "late", "end") == 1


def hang_and_recover(job, command, through=()):
    """Gives the program's output, once it has hung for a while and been killed."""
    with started(job, *through, *command) as run:
        output = ""
        while "hang0" not in output or "hang1" not in output:
            line = run.stdout.readline()
            assert line
            output += line
        status_with(job, r"inside MPI_Recv for ([4-9]\d\d ms|[\d.]+ s)", through=through)
        pids = [path.name.partition("-")[0] for path in job.state_dir.glob("*.state")]
        job.run(*through, "sh", "-c", 'kill -KILL "$@"', "sh", *pids, status=None)
        run.outcome()
    status_with(job, "died after", through=through)
    job.run(*through, job.mpiprof, "recover")
    return output


def test_a_killed_job_has_its_bins_and_its_axis(job, build):
    """Rank 1's monotonic clock has another origin. The cycle counter shows the true offset."""
    require_namespaces()
    shift = f'[ $OMPI_COMM_WORLD_RANK = 0 ] || {IN_OTHER_TIME}; exec "$@"'
    output = hang_and_recover(job, [*OPEN_MPI.launch(2), "sh", "-c", shift, "sh",
                                    phases(job, build, OPEN_MPI), "hang"],
                              ["unshare", "--user", "--map-root-user"])
    bins = Bins(job.folder / "profile.json")
    bins.check_sums()
    check_clocks(bins, [1])
    marks = Marks(output, bins)
    marks["killed"] = min(clock["end_ns"] for clock in bins.clocks)
    for rank, state in enumerate(["blocked", "mpi"]):
        check_full(bins, rank)
        rows = [row for row in bins.rows("states", rank=rank) if row["state"] != "unknown"]
        assert main_state(marks.inside(rows, f"hang{rank}", "killed")) == state
    hang = bins.at_line("mpi_calls", line_of(PHASES, "hang"), rank=1)
    assert len(hang) > 3 and all(row["time_ns"] <= 1.01 * row["width_ns"] for row in hang)


def check_clocks(bins, shifted_ranks):
    first = bins.clocks[0]
    if first["span_ticks"] == pytest.approx(first["span_ns"], rel=1e-3):
        pytest.skip("the profiler's clock is not the cycle counter, which all the ranks share")
    for clock in bins.clocks:
        error_ticks = clock["zero_ticks"] - first["zero_ticks"]
        error_ns = error_ticks * first["span_ns"] / first["span_ticks"]
        assert (clock["uncertainty_ns"] > 0) == (clock["rank"] in shifted_ranks)
        # Reading the two clocks of one process together takes a moment too.
        assert abs(error_ns) <= clock["uncertainty_ns"] + 5000


@pytest.mark.parametrize("launcher", [MPICH, pytest.param(OPEN_MPI, marks=pytest.mark.wide)],
                         ids=lambda mpi: mpi.name)
def test_hosts_with_skewed_clocks_share_one_axis(job, build, on_first, launcher):  # noqa: F811
    """Rank 3 is on the first host, and hears of the axis through the second."""
    (job.folder / "shift").write_text(f'[ $(hostname) = first ] || {IN_OTHER_TIME}; exec "$@"')
    job.run(*on_first, "mpiprof", "run", "-o", "profile",
            *launch(launcher, ["first", "second", "second", "first"], "sh", "shift",
                    build("mpi/silent.c", launcher)))
    bins = Bins(job.folder / "profile.json")
    bins.check_sums()
    check_clocks(bins, [1, 2])


def test_threads_and_a_stop_without_mpi(job, omp):
    program = omp.build(THREADS, omp.compiler, "-fopenmp", *linked_with(job))
    output = job.run(program, **omp.variables).stdout
    bins = Bins(job.folder / "profile.json")
    bins.check_sums()
    marks = Marks(output, bins)
    assert 0 < marks["start"] < marks["end"] < bins.clocks[0]["end_ns"]
    others = bins.rows("states", thread=None)
    for first, last in ("start", "first"), ("serial", "second"):
        rows = marks.inside(others, first, last)
        assert total(rows, "time_ns", state="idle") > 0.99 * total(rows, "time_ns")
        for row in rows:
            assert (total(rows, "time_ns", start_ns=row["start_ns"])
                    == pytest.approx(2 * row["width_ns"], rel=0.02))
    assert marks.inside(bins.rows("states"), "stopped", "started") == []
    assert marks.share(bins.rows("threads", thread=None), "alone", "stopped", "useful_ns") == 1
    for thread in 1, 2:
        assert marks.share(bins.rows("threads", thread=thread), "first", "serial",
                           "useful_ns") >= 0.7
    region = bins.at_line("constructs", line_of(THREADS, "first"), kind="parallel")
    assert marks.share(region, "first", "serial") > 0.95
    assert bins.rows("regions") == []


def test_a_dump_a_reset_a_sum_and_the_setting(job, build):
    program = build(THREADS, "gcc", "-fopenmp", *linked_with(job))
    output = job.run(program, "reset", OMP_WAIT_POLICY="passive").stdout
    (dump,) = job.folder.glob("profile.*1*.json")
    Bins(dump).check_sums()
    bins = Bins(job.folder / "profile.json")
    bins.check_sums()
    marks = Marks(output, bins)
    assert main_state(marks.inside(bins.rows("states", thread=0), "was_reset", "end")) == "blocked"
    assert marks.inside(bins.rows("states"), "start", "reset") == []

    job.run(job.mpiprof, "merge", dump, "profile.json", "-o", "sum.json")
    job.run(job.mpiprof, "run", "--timeline=off", "-o", "off", "sleep", "0.01")
    for name in "sum.json", "off.json":
        bins = Bins(job.folder / name)
        assert bins.rows("states") == bins.rows("bytes") == []
        assert only(bins.saved["sources"], name="timeline")["status"] == "off"
        assert job.report(name)["timeline"] is None
