"""Each kind of construct has its count, its times and its line."""

import re

import pytest

from harness import line_of, only, own_s
from openmp import near, on_libgomp, on_libomp

SOURCE = "constructs.c"
THREADS, REPEATS, ITERATIONS = 3, 4, 12


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_every_kind_is_counted(omp, optimisation):
    run = omp.run(SOURCE, "every_kind", flags=[optimisation])
    assert run.printed == {"total": REPEATS * (66 + THREADS), "wide": REPEATS * THREADS}
    entries = REPEATS * THREADS
    assert run.construct("parallel", "region")["count"] == REPEATS
    assert run.construct("loop", "dynamic_loop", omp.body_lines(2))["count"] == entries
    assert run.construct("ordered", "ordered", omp.body_lines(1))["count"] == REPEATS * ITERATIONS
    assert only(run.openmp["constructs"], kind="sections")["count"] == entries
    assert run.construct("single", "single", omp.body_lines(1))["count"] == entries
    assert run.construct("single", "copying_single")["count"] == entries
    assert run.construct("barrier", "barrier")["count"] == entries
    assert run.construct("critical", "critical")["count"] == entries
    if omp.is_libgomp:
        assert run.construct("atomic", "atomic", 1)["count"] == entries
    else:
        assert run.construct("loop", "static_loop")["count"] == entries
        assert run.construct("loop", "ordered_loop")["count"] == entries
        assert run.construct("sections", "sections")["count"] == entries
        assert run.construct("master", "master")["count"] == REPEATS


def test_the_report_says_once_what_libgomp_cannot_show(omp):
    omp.run(SOURCE, "every_kind")
    assert " ".join(omp.job.text().split()).count("does not show static loops") == omp.is_libgomp


def test_a_closing_barrier_belongs_to_its_construct(omp):
    run = omp.run(SOURCE, "closing_barriers")
    loop = run.construct("loop", "waiting_loop", omp.body_lines(3))
    single = run.construct("single", "waiting_single", omp.body_lines(1))
    barrier = run.construct("barrier", "waiting_barrier")
    assert loop["closing_wait_s"] == near(run.printed["loop"])
    assert single["closing_wait_s"] == near(run.printed["single"])
    assert single["body_s"] == near(run.printed["body"])
    assert single["estimated"] == omp.is_libgomp
    assert barrier["wait_s"] == near(run.printed["barrier"])
    region = run.row("regions", "barriers_region")
    assert region["limited_parallelism_s"] == near(run.printed["single"])
    assert region["imbalance_s"] == near(run.printed["loop"] + run.printed["barrier"])
    assert run.construct("parallel", "barriers_region")["startup_s"] > 0
    assert run.construct("parallel", "barriers_region")["shutdown_s"] > 0


def test_a_cancelled_loop_ends_at_its_barrier(omp):
    run = omp.run(SOURCE, "cancelled_loop", OMP_CANCELLATION="true")
    loop = only(run.openmp["constructs"], kind="loop")
    assert loop["time_s"] == near(run.printed["inside"])
    assert loop["closing_wait_s"] == near(run.openmp["program"]["imbalance_s"], 0.05)


def test_a_wait_for_a_lock_names_the_holder(omp):
    run = omp.run(SOURCE, "held_lock")
    assert run.construct("lock", "holder")["body_s"] == near(run.printed["held"])
    assert run.construct("lock", "waiter")["wait_s"] == near(run.printed["wait"])
    # The failed test is neither an entry nor the start of a wait.
    assert sum(row["kind"] == "lock" for row in run.openmp["constructs"]) == 2
    assert run.openmp["program"]["synchronisation_s"] == near(run.printed["wait"])
    contention = run.row("contention", "waiter")
    assert contention["holder"]["line"] == line_of(run.source, "holder")
    assert contention["wait_s"] == near(run.printed["wait"])
    assert re.search(rf"It is mostly held in .*?{SOURCE}:{contention['holder']['line']}\b",
                     " ".join(omp.job.text().split()))


@pytest.mark.alone
@pytest.mark.parametrize("timing", ["auto", "exact"])
def test_a_hot_critical_section_is_sampled_until_another_thread_comes(omp, timing):
    run = omp.run(SOURCE, "hot_critical", MPIPROF_TIMING=timing)
    hot = run.construct("critical", "hot", omp.body_lines(2))
    assert hot["count"] == run.printed["entries"]
    # A long hold pays for timing ten times as much of the others, and lost time makes holds long.
    may_time_all = run.printed["inside"] > 1.08 * 2e-6 * hot["count"]
    assert hot["estimated"] == (timing == "auto") or (may_time_all and not hot["estimated"])
    assert 0.9 * 2e-6 * hot["count"] < hot["body_s"] < 1.2 * run.printed["inside"] + 0.05
    assert hot["entry_wait_s"] == near(run.printed["held"], 0.05)


def test_a_critical_section_is_sampled_again_once_the_others_stay_away(omp):
    run = omp.run(SOURCE, "regained_critical")
    regained = run.construct("critical", "regained", omp.body_lines(1))
    assert (regained["count"], regained["estimated"]) == (100000, True)
    contention = run.row("contention", "returning", omp.body_lines(1))
    assert contention["wait_s"] == near(run.printed["waited"])
    assert contention["holder"]["line"] == regained["line"]


@pytest.mark.alone
def test_a_hot_critical_section_that_turns_slow(omp):
    run = omp.run(SOURCE, "turning_critical")
    turning = run.construct("critical", "turning", omp.body_lines(1))
    assert (turning["count"], turning["estimated"]) == (200000, True)
    assert (0.9 * run.printed["slow_entries"] < turning["body_s"]
            < 1.05 * run.printed["all_entries"])


def test_a_nestable_lock_is_held_until_its_last_release(omp):
    run = omp.run(SOURCE, "nestable_lock")
    outer, inner = run.construct("lock", "outer_lock"), run.construct("lock", "inner_lock")
    assert (outer["count"], inner["count"]) == (2, 2)
    assert outer["body_s"] == near(run.printed["held"])
    assert inner["body_s"] == pytest.approx(0, abs=1e-8)


@on_libgomp
def test_fortran_locks(omp):
    run = omp.run("flaws.f90", "locks", compiler="gfortran")
    assert run.construct("lock", "plain_lock")["body_s"] == near(run.printed["held"])
    assert run.construct("lock", "nestable_lock")["count"] == THREADS


@on_libomp
def test_a_reduction_in_a_barrier(omp):
    run = omp.run(SOURCE, "reduction")
    assert run.printed["sum"] == 8
    assert run.construct("reduction", "reduction", 1)["count"] == 7


def test_nested_regions(omp):
    run = omp.run(SOURCE, "nested")
    assert [(row["depth"], row["line"], row["count"]) for row in run.openmp["nesting"]] == [
        (0, line_of(run.source, "outer"), REPEATS),
        (1, line_of(run.source, "inner"), 2 * REPEATS),
        (2, line_of(run.source, "nested_critical"), 2 * REPEATS * THREADS)]
    assert run.construct("parallel", "inner")["work_s"] == near(run.printed["work"])
    assert own_s(run.report["job"]) == near(run.printed["work"], 0.1)
    assert "\n    critical " in omp.job.full_text()


def test_a_region_inside_itself_counts_its_time_once(omp):
    run = omp.run(SOURCE, "recursive")
    region = run.row("regions", "recursive")
    assert region["count"] == 1 + 2 + 4
    assert region["work_s"] == near(run.printed["work"])
    assert region["elapsed_s"] <= run.report["job"]["wall_s"]


def test_teams(omp):
    run = omp.run(SOURCE, "teams")
    assert [(row["depth"], row["kind"], row["line"], row["count"])
            for row in run.openmp["nesting"]] == [
        (0, "teams", line_of(run.source, "teams"), 1),
        (1, "parallel", line_of(run.source, "in_teams"), 2)]


def test_team_sizes_that_change(omp):
    run = omp.run(SOURCE, "changing_sizes")
    region = run.row("regions", "changing")
    assert (region["count"], region["min_threads"], region["max_threads"]) == (8, 1, 4)
    assert region["thread_time_s"] == near(run.printed["thread_time"])


def test_threads_have_their_openmp_numbers(omp):
    threads = omp.run(SOURCE, "numbered_threads").construct("critical", "numbered")["threads"]
    assert [(row["thread"], row["count"]) for row in threads] == [(n, n + 1) for n in range(8)]


def test_constructs_that_are_reached_by_a_jump(omp):
    run = omp.run(SOURCE, "tail_calls")
    assert run.construct("parallel", "tail_region")["count"] == 2
    assert run.construct("barrier", "orphaned_barrier")["count"] == 4
    assert run.construct("parallel", "tail_nested")["count"] == 4
    assert run.construct("task", "tail_task")["count"] == 2
    assert run.construct("taskwait", "tail_taskwait")["count"] == 2


def test_errno_is_kept(omp):
    assert omp.run(SOURCE, "keeps_errno").printed == {"changed": 0}


@on_libgomp
def test_a_chunk_that_sleeps_for_its_turn_is_not_blocked(omp):
    run = omp.run("busy.c", "ordered_turn")
    assert run.openmp["program"]["synchronisation_s"] == near(run.printed["turn"], noise_s=0.03)
    sections = [row for row in run.openmp["constructs"] if row["kind"] == "ordered"]
    assert sum(row["count"] for row in sections) == 1
    assert sum(row["wait_s"] for row in sections) == near(run.printed["turn"], noise_s=0.03)
    assert run.report["threads"][1]["blocked_s"] < 0.005
