"""Where time is charged: the ledger, planted waits, hot polls, nested calls and threads."""

import pytest

from expectations import assert_expectations, profile_as_expected
from harness import STATES, by_name, line_of, only, own_s


def time_in_run_s(report):
    return sum(row["time_s"] for row in report["mpi"]["functions"] if not row["outside_run"])


@pytest.mark.alone
def test_planted_wait_matches_the_program_s_own_clock(job, build, mpi):
    outcome = job.preloaded(*mpi.launch(2), build("mpi/ring.c", mpi), LATE_MS=400)
    waited_s = {int(line.split()[1]): float(line.split()[2])
                for line in outcome.stdout.splitlines() if line.startswith("waited")}
    report = job.report()
    barrier = only(report["mpi"]["sites"], line=line_of("mpi/ring.c", "barrier"))
    assert barrier["over_ranks"]["max_s"] == pytest.approx(waited_s[1], rel=0.1)
    assert (barrier["over_ranks"]["min_rank"], barrier["over_ranks"]["max_rank"]) == (0, 1)
    assert barrier["min_s"] + barrier["max_s"] == pytest.approx(barrier["time_s"], abs=1e-8)
    assert own_s(only(report["threads"], rank=0)) >= 0.4
    assert f"ring.c:{barrier['line']}" in outcome.stderr


@pytest.mark.alone
def test_ledger_sums_to_the_measured_time(job, build, mpi):
    report = job.profile(*mpi.launch(2), build("mpi/ring.c", mpi), LATE_MS=50)
    for rank in report["ranks"]:
        thread = only(report["threads"], rank=rank["rank"], role="main")
        states_s = sum(thread[state] or 0 for state in STATES)
        assert states_s == pytest.approx(rank["wall_s"], abs=1e-7)
        assert rank["init_s"] > 0 and rank["finalize_s"] > 0
    assert sum(rank["mpi_s"] for rank in report["ranks"]) == pytest.approx(
        time_in_run_s(report), rel=0.1)


@pytest.mark.parametrize("stacks", ["off", "on"])
@pytest.mark.alone
def test_watching_the_clock_is_work(job, build, mpi, stacks):
    source = "mpi/clock_watch.c"
    report = job.profile(*mpi.launch(1), build(source, mpi), MPIPROF_STACKS=stacks)
    assert report["ranks"][0]["mpi_s"] < 0.03
    assert only(report["mpi"]["functions"], name="MPI_Wtime")["time_s"] > 0
    assert report["samples"]["lines"][0]["line"] == line_of(source, "watch")


@pytest.mark.alone
def test_rare_long_polls_at_a_hot_site_are_found(job, build, mpi):
    outcome = job.preloaded(*mpi.launch(2), build("mpi/rare_long_polls.c", mpi), 30,
                            OMPI_MCA_mpi_yield_when_idle=0)
    report = job.report()
    only(report["mpi"]["functions"], name="MPI_Iprobe", estimated=True)
    # The program only polls, so the wrappers' time between the polls is in MPI too.
    thread = only(report["threads"], rank=0)
    assert thread["useful_s"] < float(outcome.stdout) / 2


@pytest.mark.parametrize("seed, mix, cause, sample_rate", [
    (1, "short_then_long", "size", None), (2, "interleaved", "size", 0), (3, "rare", "size", None),
    (4, "short_then_long", "spin", None), (5, "long_then_short", "sleep", None),
    (6, "bursts", "spin", 0), (7, "rare", "sleep", None)])
@pytest.mark.alone
def test_mixed_calls_match_the_program_s_own_clock(job, build, mpi, seed, mix, cause, sample_rate):
    outcome = job.preloaded(*mpi.launch(1), build("mpi/mixed_calls.c", mpi), mix, cause, seed,
                            MPIPROF_SAMPLE_RATE=sample_rate)
    in_calls_s, in_work_s, interrupted_s = map(float, outcome.stdout.split())
    report = job.report()
    name = "Isend" if cause == "size" else "Type_free"
    # The program's clock also sees the wrappers, which are no part of a call's time.
    least_s = in_calls_s - interrupted_s - (report["job"]["profiler_cost_s"] or 0)
    assert 0.9 * least_s <= by_name(report, "time_s")[name] <= 1.1 * in_calls_s
    assert report["ranks"][0]["mpi_s"] == pytest.approx(time_in_run_s(report), rel=0.02)
    assert own_s(only(report["threads"], role="main")) >= in_work_s


@pytest.mark.alone
def test_hot_polls_are_counted_exactly_and_marked_as_estimates(job, build, mpi):
    report = job.profile(*mpi.launch(1), build("mpi/polling.c", mpi),
                         OMPI_MCA_mpi_yield_when_idle=0)
    only(report["mpi"]["functions"], name="MPI_Test", calls=2_000_000, estimated=True)
    only(report["mpi"]["functions"], name="MPI_Testany", calls=100_000, estimated=False)
    rank = report["ranks"][0]
    assert 0 < rank["mpi_s"] <= rank["wall_s"]
    assert rank["mpi_s"] == pytest.approx(time_in_run_s(report), rel=0.1)


def test_exact_timing_estimates_nothing(job, build, mpi):
    report = job.profile(*mpi.launch(1), build("mpi/polling.c", mpi), MPIPROF_TIMING=" Exact\r")
    only(report["mpi"]["functions"], name="MPI_Test", calls=2_000_000, estimated=False)


@pytest.mark.alone
def test_calls_from_callbacks_work_and_count_once(job, build, mpi):
    report = job.profile(*mpi.launch(2), build("mpi/callbacks.c", mpi))
    assert_expectations(report, "mpi/callbacks.c")
    only(report["mpi"]["functions"], name="MPI_Bcast", calls=2, bytes_sent=4, bytes_received=4)
    time_s = by_name(report, "time_s")
    # Rank 0 sleeps inside MPI_Comm_free; rank 1 spends that time in the barrier within it.
    free = only(report["mpi"]["functions"], name="MPI_Comm_free")
    assert free["over_ranks"]["min_s"] < time_s["Barrier"] / 2
    for rank in report["ranks"]:
        assert own_s(rank) >= 0.3, "the time after an abandoned call is the program's"


def test_threads_are_exact(job, build, mpi):
    report = profile_as_expected(job, build, mpi, "mpi/threads.c", 1)
    first, *others = [thread["role"] for thread in report["threads"]]
    # The first only starts the others and waits, so it is a helper if that wait is long enough.
    assert first in ("main", "other") and others == 4 * ["application"]
    for thread in report["threads"]:
        assert 0 < thread["mpi_s"] < thread["measured_s"] <= report["job"]["wall_s"] + 1e-7
        assert thread["cpu_s"] > 0
