"""Stopping, starting, resetting and dumping the profile, in each of the ways."""

import pytest

from background import eventually, flowed, started, status_with
from harness import OPEN_MPI, PROGRAMS, by_name, line_of, only
from test_coverage import counts_by_gcov
from user_api import EXAMPLES, linked_with, regions_of, tree_of

WINDOW = "regions/window.c"
PHASES = "regions/phases.c"
PAUSE_S = 0.2
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def window(job, build, steps, *options, way="api", mpi=OPEN_MPI, ranks=2, compiler="gcc"):
    program = build(WINDOW, mpi, "-fopenmp", *linked_with(job, "mpiprof-dummy"),
                    env={"OMPI_CC": compiler, "MPICH_CC": compiler})
    return [job.mpiprof, "run", *options, "--", *mpi.launch(ranks), program, way, steps]


def profile(job, *arguments, **options):
    assert job.run(*window(job, *arguments, **options), **PASSIVE).warnings == []
    return job.report()


def assert_work(report, count):
    """That the report has exactly so many calls of work(), over all ranks."""
    calls = by_name(report, "calls")
    assert [calls.get(name, 0) for name in ("Irecv", "Isend", "Waitall", "Barrier")] == [count] * 4
    assert by_name(report, "bytes_received").get("Irecv", 0) == 100 * count
    assert sum(pair["messages"] for pair in report["mpi"]["pairs"]) == count
    assert sum(row["calls"] for row in report["mpi"]["communicators"]) == 3 * count
    counts = {row["kind"]: row["count"] for row in report["openmp"]["constructs"]}
    expected = {"parallel": count, "task": 2 * count, "critical": 2 * count}
    assert counts == (expected if count else {})
    assert all(row["min_s"] >= 1e-4 for row in report["openmp"]["tasks"])
    assert tree_of(report).get("all/work", 0) == count


@pytest.mark.parametrize("way, compiler", [("api", "gcc"), ("mpi", "gcc"), ("openmp", "gcc"),
                                           ("openmp", "clang")])
def test_counts_are_exact_inside_and_none_outside(job, build, way, compiler):
    report = profile(job, build, "wwwww0w--wwww++wwd-wwwwwww", way=way, compiler=compiler)
    assert_work(report, 2 * 3)
    assert report["job"]["end"] == "finalize"
    for rank in range(2):
        dump = job.report(f"profile.dump1.rank{rank}.json")
        assert_work(dump, 3)
        assert dump["job"]["end"] == "dump" and only(dump["ranks"])["rank"] == rank


def test_a_paused_run_has_no_time_or_samples_outside(job, build, mpi):
    report = profile(job, build, "wbz+ww-bz", "--paused", mpi=mpi)
    assert_work(report, 2 * 2)
    assert set(by_name(report, "calls")) == {"Irecv", "Isend", "Waitall", "Barrier"}
    assert "burn" not in [row["function"] for row in report["samples"]["functions"]]
    for rank in report["ranks"]:
        assert rank["unprofiled_s"] >= 2 * PAUSE_S + 0.2
        main = only(report["threads"], rank=rank["rank"], thread=0)
        assert main["measured_s"] == pytest.approx(rank["wall_s"], abs=1e-6)
        assert main["cpu_s"] <= rank["wall_s"] + 0.02
    assert tree_of(report)["all"] == 2
    assert "was profiled" in job.text()


def test_samples_resume_and_are_reset(job, build):
    report = profile(job, build, "b0-b+b", ranks=1)
    assert only(report["samples"]["functions"], function="burn")["self_s"] == \
        pytest.approx(0.1, abs=0.03)
    assert report["threads"][0]["cpu_s"] == pytest.approx(0.1, abs=0.03)


def test_a_profile_that_never_starts_is_empty(job, build):
    report = profile(job, build, "ww", "--paused")
    assert_work(report, 0)
    assert report["job"]["wall_s"] == 0 and report["regions"] == [] and report["findings"] == []
    assert "Nothing was profiled" in job.text() and "healthy" not in job.text()


@pytest.mark.parametrize("steps, calls, received", [
    ("(-w)w+", 1, 7), ("(-w+)", 1, 7), ("-w(+)", 0, 0), ("(-)(+)", 1, 7), ("(-)w(+)()", 2, 14)])
def test_a_request_counts_whole_if_it_is_posted_inside(job, build, mpi, steps, calls, received):
    sites = profile(job, build, steps, mpi=mpi, ranks=1)["mpi"]["sites"]
    assert [(site["calls"], site["bytes_received"]) for site in sites
            if site["name"] == "MPI_Irecv"] == ([(calls, received)] if calls else [])


def test_what_is_made_while_stopped_is_known_later(job, build, mpi):
    report = profile(job, build, "cp+pp-p", "--paused", mpi=mpi)
    assert by_name(report, "calls") == {"Startall": 4, "Waitall": 4}
    copy = only(report["mpi"]["communicators"], name="copy")
    assert (copy["bytes_sent"], copy["bytes_received"]) == (4 * 9, 4 * 9)


@pytest.mark.parametrize("steps, compiler", [("s", "gcc"), ("s", "clang"), ("r", "gcc")])
def test_what_spans_a_stop_or_reset_has_the_profiled_time(job, build, steps, compiler):
    report = profile(job, build, steps, ranks=1, compiler=compiler)
    wall_s, span = report["job"]["wall_s"], regions_of(report)["span"]
    assert PAUSE_S <= span["time_s"] <= wall_s < 3 * PAUSE_S and span["calls"] == 1
    assert report["ranks"][0]["unprofiled_s"] >= 3 * PAUSE_S
    constructs = report["openmp"]["constructs"]
    assert PAUSE_S <= only(constructs, kind="critical")["time_s"] <= wall_s
    team = only(constructs, line=line_of(WINDOW, "span"), kind="parallel")
    assert 2 * PAUSE_S <= team["time_s"] <= 2 * wall_s and team["wait_s"] <= wall_s


def test_one_rank_dumps_alone(job, build, mpi):
    """Rank 0 is in a barrier meanwhile."""
    assert_work(profile(job, build, "wDwD", way="mpi", mpi=mpi), 4)
    assert [name for name in job.files() if "dump" in name] == \
        [f"profile.dump{n}.rank1.{ending}" for n in (1, 2) for ending in ("json", "txt")]
    assert_work(job.report("profile.dump2.rank1.json"), 2)
    assert "This is a dump" in job.text("profile.dump1.rank1.txt")
    assert job.report("profile.dump1.rank1.json")["efficiency"]["mpi_load_balance"] is None


def test_ranks_with_different_windows_are_not_compared(job, build):
    report = profile(job, build, "Xzw")
    assert "different times" in report["findings_withheld"]
    for efficiency in (report["efficiency"], regions_of(report)["all"]["efficiency"]):
        assert efficiency["parallel"] is None and efficiency["mpi_load_balance"] is None
        assert efficiency["openmp"] is not None
    assert "Parallel efficiency" not in job.text()


def test_waiting_for_a_stopped_rank_is_not_transfer(job, build):
    functions = profile(job, build, "XBZB")["mpi"]["functions"]
    assert only(functions, name="MPI_Barrier")["wait_s"] > PAUSE_S / 2


def test_dumps_of_different_moments_are_not_compared(job, build):
    profile(job, build, "Dzzd")
    job.run(job.mpiprof, "merge", "profile.dump1.rank0", "profile.dump1.rank1", "-o", "united")
    assert job.report("united.json")["efficiency"]["mpi_load_balance"] is None


def test_exit_handlers_run_on_a_thread_of_the_program(job, build):
    outcome = job.run(job.mpiprof, "run", "--", build("regions/last_thread.c", "gcc", "-fopenmp"))
    assert outcome.stdout == "goodbye\n" * 2
    assert job.report()["job"]["end"] == "exit"


def test_a_job_that_dies_while_stopped(job, build):
    job.run(*window(job, build, "ww-wwwzzz!", ranks=1), status=None, **PASSIVE)
    report = job.report()
    assert_work(report, 2)
    assert report["job"]["end"] == "incomplete" and report["ranks"][0]["last_call"] is None
    assert report["job"]["wall_s"] < 2 * PAUSE_S < report["ranks"][0]["unprofiled_s"]


def test_fortran(job, build, mpi):
    program = build("regions/window.f90", mpi, *linked_with(job, "mpiprof-dummy"))
    report = job.profile(*mpi.launch(2), program)
    assert by_name(report, "calls") == {"Barrier": 6, "Irecv": 2, "Pcontrol": 2}
    assert by_name(report, "bytes_received") == {"Irecv": 8}


def test_a_time_window(job, build):
    report = profile(job, build, "wzzzzzwwzzzzzw", "--start-after", ".5", "--stop-after", " 1.50")
    assert_work(report, 4)
    assert report["job"]["wall_s"] == pytest.approx(1, abs=0.2)


def test_bad_times_are_named(job):
    refused = job.run(job.mpiprof, "run", "--start-after", "1,5", "--", "true", status=2)
    assert "such as 90 or 0.5" in refused.stderr
    (warning,) = job.run(job.mpiprof, "run", "--start-after", "2", "--stop-after", "1", "--",
                         "sleep", "0").warnings
    assert "MPIPROF_STOP_AFTER is not later" in warning


def test_control_from_outside(job, build):
    def at(number, *actions):
        eventually(lambda: all((job.folder / f"at.{number}.{rank}").exists() for rank in range(2)))
        for action in actions:
            assert "on 2 of its 2 ranks" in job.run(job.mpiprof, "control", action).stdout
        for rank in range(2):
            (job.folder / f"go.{number}.{rank}").touch()

    assert "no such job" in job.run(job.mpiprof, "control", "stop", status=1).stderr
    assert "valid actions" in job.run(job.mpiprof, "control", "halt", status=2).stderr
    with started(job, *window(job, build, "w?wwwww?ww?w?wwwwwww", "--paused"), **PASSIVE) as run:
        status_with(job, "With the profile stopped.*ranks 0-1")
        at(1, "START")
        at(2, "reset")
        at(3, "dump")
        at(4, "stop", "dump")
        assert run.outcome().status == 0
    assert_work(job.report("profile.dump1.json"), 4)
    assert_work(job.report("profile.dump2.json"), 6)
    assert_work(job.report(), 6)


def test_a_reset_from_outside_cuts_a_call_in_progress(job, build):
    """Rank 0 is let go first, and waits in the barrier."""
    with started(job, *window(job, build, "?B"), **PASSIVE) as run:
        eventually(lambda: (job.folder / "at.1.1").exists())
        (job.folder / "go.1.0").touch()
        status_with(job, r"MPI_Barrier.* for (\d{3} ms|[\d.]+ s)")
        job.run(job.mpiprof, "control", "reset")
        (job.folder / "go.1.1").touch()
        assert run.outcome().status == 0
    report = job.report()
    barrier = only(report["mpi"]["functions"], name="MPI_Barrier")
    assert barrier["calls"] == 2
    assert barrier["time_s"] == pytest.approx(sum(r["mpi_s"] for r in report["ranks"]), abs=0.02)


def test_a_plain_program_takes_requests_only_if_paused(job):
    with started(job, job.mpiprof, "run", "--", "sleep", "60"):
        status_with(job, "running for")
        assert "--paused" in flowed(job.run(job.mpiprof, "control", "stop", status=1).stderr)


def test_changes_while_threads_are_busy(job, build):
    program = build("regions/toggling.c", "gcc", "-fopenmp", "-finstrument-functions",
                    *linked_with(job))
    assert job.run(program, MPIPROF_CALLS="on", **PASSIVE).warnings == []
    report = job.report()
    wall_s = report["job"]["wall_s"]
    assert all(thread["measured_s"] <= wall_s + 1e-3 for thread in report["threads"])
    for row in [*report["openmp"]["constructs"], *report["regions"]]:
        assert row["time_s"] <= 2 * wall_s
    called = only(report["calls"]["functions"], function="step")
    assert called["total_s"] <= 2 * wall_s
    assert called["calls"] == pytest.approx(regions_of(report)["step"]["calls"], abs=400)


def test_the_example(job, build):
    program = build(EXAMPLES / "selective.c", OPEN_MPI)
    report = job.profile(*OPEN_MPI.launch(2), program, MPIPROF_PAUSED="yes")
    assert by_name(report, "calls") == {"Allreduce": 100, "Pcontrol": 2}


def run_phases(job, build, steps, option, *flags, arguments=()):
    """A leading space stands for --paused."""
    program = build(PHASES, "gcc", "-O0", *flags, *linked_with(job, "mpiprof-dummy"))
    for data in program.parent.glob("*.gcda"):
        data.unlink()
    paused = ["--paused"] if steps[0] == " " else []
    command = [program, steps.strip(), *arguments]
    assert job.run(job.mpiprof, "run", option, *paused, "--", *command).warnings == []
    return program


def at_marker(rows, marker):
    return [row for row in rows
            if row["file"] == str(PROGRAMS / PHASES) and row["line"] == line_of(PHASES, marker)]


@pytest.mark.parametrize("steps, scratch_mb, held_mb, peak_mb", [
    ("2-9+3", (3, 5, 0), None, 3), ("9h02", (2, 2, 0), (10, 10, 10), 12),
    ("9hf02", (2, 2, 0), None, 2), (" 9h+2-9f", (2, 2, 0), (10, 10, 0), 12),
    ("2-h", (2, 2, 0), None, 2), ("h-+-+-0+", None, (10, 10, 10), 10), (" h9", None, None, 0)])
def test_the_heap_has_the_blocks_held_while_profiling(job, build, steps, scratch_mb, held_mb,
                                                      peak_mb):
    """A line's figures are its peak, what it allocated, and what it held at the end."""
    run_phases(job, build, steps, "--memory")
    memory = job.report()["memory"]
    for marker, expected in (("scratch", scratch_mb), ("held", held_mb)):
        assert [(site["peak_bytes"] / 1e6, site["allocated_bytes"] / 1e6, site["live_bytes"] / 1e6)
                for site in at_marker(memory["sites"], marker)] == ([expected] if expected else [])
    assert memory["peak_bytes"] / 1e6 == pytest.approx(peak_mb, abs=0.2)


def test_small_blocks_stay_an_estimate_after_a_reset(job, build):
    run_phases(job, build, "s0-s+", "--memory")
    (site,) = at_marker(job.report()["memory"]["sites"], "small")
    assert site["estimated"] and site["blocks"] == pytest.approx(20000, rel=0.03)
    assert site["peak_bytes"] == site["allocated_bytes"] == pytest.approx(20e6, rel=0.01)


def line_counts(job):
    lines = job.report()["coverage"]["lines"]
    assert all(row["count"] is not None for row in lines)
    return [sum(row["count"] for row in at_marker(lines, name)) for name in ("always", "quarter")]


@pytest.mark.parametrize("steps, loops", [("l-lll+l", 2), ("lll0l", 1), (" lll+ll-llll", 2),
                                          ("l-l0l+l--l++l", 2), (" ll", 0)])
def test_lines_count_only_while_profiling(job, build, steps, loops):
    program = run_phases(job, build, steps, "--coverage", "--coverage")
    assert line_counts(job) == [100 * loops, 25 * loops]
    assert counts_by_gcov(job, program)[line_of(PHASES, "always")] == 100 * steps.count("l")


def test_lines_of_a_program_that_clears_its_own_counters(job, build):
    run_phases(job, build, "-l+gll", "--coverage", "--coverage", "-DWITH_GCOV")
    report = job.report()
    assert report["coverage"] is None
    assert "__gcov_reset" in only(report["sources"], name="coverage")["reason"]
    run_phases(job, build, "-l+g0ll", "--coverage", "--coverage", "-DWITH_GCOV")
    assert line_counts(job) == [200, 50]


@pytest.mark.parametrize("steps, loops", [("-L+", 0), ("-+L", 1), ("-L+L", 1), ("L-L", 0)])
def test_lines_of_a_library_that_is_loaded_later_or_again(job, build, steps, loops):
    library = build(PHASES, "gcc", "-O0", "--coverage", "-shared", "-fPIC",
                    *linked_with(job, "mpiprof-dummy"), name="phases.so")
    run_phases(job, build, steps, "--coverage", "--coverage", arguments=[library])
    assert line_counts(job) == [100 * loops, 25 * loops]
