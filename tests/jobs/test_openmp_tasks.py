"""Tasks of each kind are counted once, and their time is work."""

import pytest

from openmp import near

SOURCE = "tasks.c"


def test_tasks_run_in_a_barrier_are_work(omp):
    run = omp.run(SOURCE, "in_barrier")
    tasks = run.row("tasks", "barrier_task")
    assert tasks["count"] == 6
    assert tasks["run_s"] == near(run.printed["run"])
    assert tasks["min_s"] == near(run.printed["least"])
    assert tasks["mean_s"] == near(run.printed["run"] / 6)
    assert tasks["max_s"] == near(run.printed["most"])
    runners = [thread for thread in run.construct("task", "barrier_task")["threads"]
               if thread["time_s"] > 0]
    assert tasks["threads"] == len(runners)
    region = run.row("regions", "barrier_region")
    assert region["work_s"] == near(run.printed["run"])


def test_taskwait_and_taskgroup(omp):
    # The program waits for a worker to take a task, which a sleeping one need not do.
    run = omp.run(SOURCE, "waits", KMP_BLOCKTIME="infinite")
    assert run.construct("taskwait", "taskwait")["wait_s"] == near(run.printed["taskwait"])
    assert run.construct("taskgroup", "taskgroup", 4)["wait_s"] == near(run.printed["taskgroup"])


def test_two_taskloops_get_two_lines(omp):
    run = omp.run(SOURCE, "taskloops")
    assert run.printed["sum"] == sum(range(100)) + sum(range(900))
    for marker, count in [("small_taskloop", 5), ("large_taskloop", 300)]:
        assert run.construct("taskloop", marker)["count"] == 1
        tasks = run.row("tasks", marker)
        assert (tasks["count"], tasks["not_run"]) == (count, 0)


def test_dependences_and_undeferred_tasks(omp):
    run = omp.run(SOURCE, "dependences")
    assert run.printed["second"] == 55
    assert [(tasks["count"], tasks["dependences"], tasks["undeferred"])
            for tasks in (run.row("tasks", marker)
                          for marker in ("producer", "consumer", "undeferred"))] == [
        (10, 10, 0), (10, 20, 0), (10, 0, 10)]
    assert run.construct("taskwait", "undeferred")["count"] == 10


def test_task_reductions_still_work(omp):
    run = omp.run(SOURCE, "task_reduction")
    assert run.printed["sum"] == 90
    assert run.row("tasks", "reducing_task")["count"] == 20


@pytest.mark.parametrize("case", ["untied", "untied_alone"])
def test_an_untied_task_is_one_run_of_its_own_time(omp, case):
    run = omp.run(SOURCE, case)
    parents, children = run.row("tasks", "untied"), run.row("tasks", "child")
    assert (parents["count"], parents["untied"], parents["not_run"]) == (12, 12, 0)
    assert parents["run_s"] == near(run.printed["parent"])
    assert parents["min_s"] >= 3 * 0.008 * 0.99
    assert children["run_s"] == near(run.printed["child"])


def test_recursive_tasks_count_no_time_twice(omp):
    run = omp.run(SOURCE, "recursion")
    assert run.printed["result"] == 17711
    left, right = run.row("tasks", "left"), run.row("tasks", "right")
    assert (left["count"], left["not_run"]) == (right["count"], right["not_run"]) == (28656, 0)
    region = run.construct("parallel", "recursive_region")
    assert left["run_s"] + right["run_s"] <= region["time_s"]
    assert run.construct("taskwait", "recursive_wait")["time_s"] <= region["time_s"]


def test_a_detached_task_ends_with_its_body(omp):
    run = omp.run(SOURCE, "detached")
    late, early = run.row("tasks", "late"), run.row("tasks", "early")
    assert (late["count"], late["detached"], late["not_run"]) == (1, 1, 0)
    assert (early["count"], early["detached"], early["not_run"]) == (1, 1, 0)
    assert late["run_s"] == near(run.printed["body"])
    assert len(run.report["threads"]) == 2


def test_cancelled_tasks_are_not_run(omp):
    run = omp.run(SOURCE, "cancelled", OMP_CANCELLATION="true")
    tasks = run.row("tasks", "cancelled")
    assert run.printed["ran"] < 50
    assert (tasks["count"], tasks["not_run"]) == (50, 50 - run.printed["ran"])


@pytest.mark.alone
@pytest.mark.parametrize("timing", ["auto", "exact"])
def test_tiny_tasks_are_timed_at_intervals(omp, timing):
    run = omp.run(SOURCE, "tiny", MPIPROF_TIMING=timing)
    tasks = run.row("tasks", "tiny")
    assert (tasks["count"], tasks["not_run"]) == (300000, 0)
    assert run.construct("task", "tiny")["estimated"] == (timing == "auto")
    assert tasks["run_s"] == near(run.printed["run"])
    assert tasks["max_s"] == near(run.printed["long"])
    assert run.construct("taskwait", "in_tiny")["count"] == 1000


def test_memory_does_not_follow_the_number_of_tasks(omp):
    peaks = []
    for count in (10_000, 10_000_000):
        run = omp.run(SOURCE, "many", count)
        assert run.row("tasks", "many")["count"] == count
        assert run.row("tasks", "many")["creation_s"] > 0
        peaks.append(run.report["ranks"][0]["peak_rss_bytes"])
    assert run.row("tasks", "many")["creation_estimated"]
    assert peaks[1] < peaks[0] + 2**20
