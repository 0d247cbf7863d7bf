"""The time that a runtime takes to hand out a loop's chunks is overhead, and not work."""

import pytest

from openmp import on_libgomp

SOURCE = "chunks.c"


def check_scheduling(omp, case, flags=()):
    run = omp.run(SOURCE, case, flags=flags, MPIPROF_SAMPLE_RATE="2000")
    loop = run.construct("loop", "chunked", omp.body_lines(2))
    scheduling_s = loop["scheduling_s"]
    # Some hundreds of samples decide it. The program's clock includes the time of taking them.
    error_s = max(run.printed["scheduling"] / 4, 0.025) + run.report["job"]["profiler_cost_s"]
    assert scheduling_s == pytest.approx(run.printed["scheduling"], abs=error_s)
    assert scheduling_s > 0
    assert run.total("openmp_overhead_s") >= scheduling_s - 1e-6
    assert run.row("regions", "region")["management_s"] >= scheduling_s - 1e-6
    # It is what the estimate leaves. The whole job's would include its start-up.
    assert loop["work_s"] == pytest.approx(run.printed["whole"], abs=error_s)
    assert run.construct("loop", "whole", omp.body_lines(2))["scheduling_s"] < 0.01


@pytest.mark.alone
@pytest.mark.parametrize("case", ["one_long", "many_short"])
def test_scheduling_agrees_with_the_programs_clock(omp, case):
    check_scheduling(omp, case)


@pytest.mark.alone
@on_libgomp
def test_calls_with_no_plt(omp):
    check_scheduling(omp, "one_long", ["-fno-plt"])


def test_other_calls_of_the_runtime_are_not_scheduling(omp):
    loop = omp.run(SOURCE, "watching_the_clock").construct("loop", "watching", 1)
    assert loop["scheduling_s"] < 0.01 and loop["work_s"] > 0.19


@on_libgomp
def test_scheduling_is_unknown_with_no_samples(omp):
    run = omp.run(SOURCE, "watching_the_clock", MPIPROF_SAMPLE_RATE="0")
    assert run.construct("loop", "watching", 1)["scheduling_s"] is None
