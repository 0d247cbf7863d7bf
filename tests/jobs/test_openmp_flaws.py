"""Planted flaws come out within 10% of what the program measured, at the right line."""

import pytest

from harness import only
from openmp import near

THREADS = 3

pytestmark = pytest.mark.parametrize("omp, source, compiler", [
    ("libgomp", "flaws.c", "gcc"),
    ("libgomp", "flaws.c", "g++"),
    ("libgomp", "flaws.f90", "gfortran"),
    ("libomp", "flaws.c", "clang"),
    ("current-libomp", "flaws.c", "clang"),
], indirect=["omp"])


def test_an_uneven_loop_is_imbalance(omp, source, compiler):
    run = omp.run(source, "uneven_loop", compiler=compiler)
    loop = run.construct("parallel", "uneven_loop")
    assert loop["count"] == 1
    assert loop["work_s"] == near(run.printed["work"])
    assert loop["closing_wait_s"] == near(run.printed["wait"])
    assert len(loop["threads"]) == THREADS
    region = run.row("regions", "uneven_loop")
    assert region["imbalance_s"] == near(run.printed["wait"])
    assert region["thread_time_s"] == pytest.approx(THREADS * region["elapsed_s"], rel=1e-3)
    # Its sleep, which stands for work, costs as much as the waiting, so either may come first.
    finding = only(omp.job.report()["findings"], kind="openmp_imbalance")
    assert f"{source}:{loop['line']}" in finding["text"]


def test_serial_code_is_idle_time_and_no_imbalance(omp, source, compiler):
    run = omp.run(source, "serial_part", compiler=compiler)
    inside_s, serial_s = run.printed["inside"], run.printed["serial"]
    program = run.openmp["program"]
    assert run.total("idle_s") == near((THREADS - 1) * serial_s)
    assert program["limited_parallelism_s"] == near((THREADS - 1) * serial_s)
    assert program["imbalance_s"] < (THREADS - 1) * inside_s
    assert program["parallel_share"] == near(inside_s / (inside_s + serial_s), 0.05)
    wall_s = run.report["job"]["wall_s"]
    assert program["thread_time_s"] == pytest.approx(THREADS * wall_s, rel=1e-3)
    region = run.construct("parallel", "short_region")
    assert region["count"] == 2
    assert region["time_s"] <= THREADS * inside_s


def test_a_contended_critical_section_is_synchronisation(omp, source, compiler):
    run = omp.run(source, "contended_critical", compiler=compiler)
    critical = run.construct("critical", "contended_critical")
    assert critical["count"] == 2 * THREADS
    assert critical["entry_wait_s"] == near(run.printed["wait"])
    assert critical["body_s"] == near(run.printed["held"])
    assert run.row("regions", "contended_region")["synchronisation_s"] == near(run.printed["wait"])
    contention = run.row("contention", "contended_critical")
    assert contention["holder"]["line"] == critical["line"]
    assert contention["wait_s"] == near(run.printed["wait"])


def test_fine_tasks_are_counted_and_timed(omp, source, compiler):
    run = omp.run(source, "fine_tasks", compiler=compiler, MPIPROF_TIMING="exact")
    tasks = run.row("tasks", "fine_task")
    assert (tasks["count"], tasks["not_run"]) == (10000, 0)
    assert tasks["run_s"] == near(run.printed["run"])
    assert tasks["min_s"] == near(20e-6)
    assert tasks["min_s"] <= tasks["mean_s"] <= tasks["max_s"]
    assert tasks["creation_s"] > 0
    assert tasks["creation_estimated"] == (not omp.is_libgomp)
