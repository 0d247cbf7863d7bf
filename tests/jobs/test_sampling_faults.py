"""Sampling does not change or break the program."""

import pytest

from harness import line_of, only

FAULTS = "sampling/faults.c"

# The two clocks that raise the signal, with the longest handler on the faster one.
MODES = pytest.mark.parametrize(
    "settings", [{}, {"MPIPROF_STACKS": 1, "MPIPROF_SAMPLE_RATE": 5000}], ids=["default", "stacks"])


def sampled(job, *command, **settings):
    job.run(job.mpiprof, "run", *command, **settings)
    assert job.files() == ["profile.json", "profile.txt"]
    assert job.state_files() == []
    return job.report()


def fault(job, build, case, **settings):
    return sampled(job, build(FAULTS, "gcc", "-pthread"), case, **settings)


def useful_s(report):
    return only(report["samples"]["states"], state="useful")["self_s"]


def seconds_at(report, marker):
    return sum(row["self_s"] for row in report["samples"]["lines"]
               if row["line"] == line_of(FAULTS, marker) and row["file"].endswith(FAULTS))


@MODES
@pytest.mark.parametrize("case", ["system_calls", "own_timer", "reset_every_signal", "small_stack",
                                  "idle_signal_stack", "busy_signal_stack", "main_exits",
                                  "many_threads", "wait_for_any_signal", "c11_thread",
                                  "wait_after_blocking_by_name", "read_masks_back",
                                  "receive_own_urgent_signal", "pass_mask_on",
                                  "catch_every_signal"])
def test_the_program_notices_nothing_and_is_sampled(job, build, case, settings):
    report = fault(job, build, case, **settings)
    # Threads that live for less than one period of the faster clock get no sample from it.
    assert useful_s(report) > (0.002 if settings and case == "many_threads" else 0.03)
    assert only(report["sources"], name="samples")["status"] == "measured"


@MODES
def test_children_survive_and_add_nothing(job, build, settings):
    report = fault(job, build, "children", **settings)
    assert "children" in report["job"]["command"]
    assert seconds_at(report, "child") == seconds_at(report, "burn") == 0


@MODES
def test_the_program_that_a_command_becomes_is_the_one_reported(job, build, settings):
    report = fault(job, build, "become_another", **settings)
    assert seconds_at(report, "burn") > 0
    assert useful_s(report) < 0.08


def test_threads_that_blocked_signals_before_the_start_get_none(job, build):
    job.profile(build("sampling/early_threads.c", "gcc", "-fopenmp"))


def test_time_with_signals_blocked_is_given_to_no_line(job, build):
    report = fault(job, build, "block_signals")
    unplaced = only(report["samples"]["functions"], function=None, module=None)
    assert unplaced["self_s"] == pytest.approx(0.1, rel=0.2)


def test_samples_in_dlopen_malloc_throw_and_fork(job, build):
    plugins = [build("sampling/plugin.c", "gcc", "-shared", "-fPIC", f"-DFUNCTION={name}",
                     name=f"{name}.so") for name in ("first", "second")]
    report = sampled(job, build("sampling/stress.cc", "g++", "-pthread"), *plugins,
                     MPIPROF_STACKS=1, MPIPROF_SAMPLE_RATE=10000)
    functions = report["samples"]["functions"]
    # The two libraries are loaded in turn at one address.
    first, second = (only(functions, function=name)["self_s"] for name in ("first", "second"))
    assert first / (first + second) == pytest.approx(0.75, abs=0.1)
    assert only(functions, function="throw_and_catch")["total_s"] > 0.1


def test_a_sample_does_not_wait_for_a_cancellation_that_is_under_way(job, build):
    report = sampled(job, build("sampling/being_cancelled.c", "gcc", "-pthread", "-ldl"))
    assert any("libm" in (row["module"] or "") for row in report["samples"]["functions"])
