"""A program may use the sample signal itself."""

import platform
import sys

import pytest

from harness import PROGRAMS, line_of, only

OWN, TAKEN = "sampling/own_handler.c", "sampling/taken_signal.c"


def seconds_at_last_line(report, source):
    return sum(row["self_s"] for row in report["samples"]["lines"]
               if row["line"] == line_of(source, "last") and row["file"].endswith(source))


def samples_source(report):
    return only(report["sources"], name="samples")


def own_handler(build, compiler="gcc"):
    return (build(OWN, compiler, "-pthread", "-ldl"),
            build("sampling/own_handler_library.c", compiler, "-shared", "-fPIC"))


@pytest.mark.parametrize("compiler, rate", [
    ("gcc", 250), ("gcc", 5000), pytest.param("clang", 250, marks=pytest.mark.wide)])
def test_the_programs_handler_gets_its_own_signals_and_no_sample(job, build, compiler, rate):
    job.run(job.mpiprof, "run", *own_handler(build, compiler), MPIPROF_SAMPLE_RATE=rate)
    report = job.report()
    assert samples_source(report)["status"] == "measured"
    assert seconds_at_last_line(report, OWN) == pytest.approx(0.15, rel=0.3)


def test_those_checks_hold_without_the_profiler(job, build):
    job.run(*own_handler(build))


def test_a_handler_that_libc_set_unseen_moves_behind_ours(job, build):
    job.run(job.mpiprof, "run", build(TAKEN, "gcc", "-ldl"), "libc")
    assert seconds_at_last_line(job.report(), TAKEN) == pytest.approx(0.1, rel=0.3)


@pytest.mark.parametrize("way, reason", [("kernel", "from then on are missing"),
                                         ("jump", "kept SIGURG blocked")])
def test_samples_that_cannot_be_had_are_reported_missing(job, build, way, reason):
    if way == "kernel" and platform.machine() != "x86_64":
        pytest.skip("the program's system call is written for x86-64")
    report = job.profile(build(TAKEN, "gcc", "-fopenmp", "-ldl"), way)
    source = samples_source(report)
    assert source["status"] == "truncated" and reason in source["reason"]
    assert seconds_at_last_line(report, TAKEN) == 0


def test_pythons_signal_module(job):
    job.run(job.mpiprof, "run", sys.executable, "-c", """
import signal, time
arrivals = []
assert signal.signal(signal.SIGURG, lambda *_: arrivals.append(1)) == signal.SIG_DFL
end = time.process_time() + 0.2
while time.process_time() < end:
    sum(range(100000))
signal.raise_signal(signal.SIGURG)
assert arrivals == [1]""")
    report = job.report()
    assert samples_source(report)["status"] == "measured"
    assert only(report["samples"]["states"], state="useful")["self_s"] > 0.15


def test_go_still_preempts_after_its_signal_merged_with_a_sample(job, tmp_path):
    program = tmp_path / "preempted"
    job.run("go", "build", "-o", program, PROGRAMS / "sampling/preempted.go", HOME=tmp_path)
    job.run(job.mpiprof, "run", program, GOMAXPROCS=2)
    report = job.report()
    assert samples_source(report)["status"] == "measured"
    assert "main.spin" in [row["function"] for row in report["samples"]["functions"]]


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_that_comes_before_the_profiler(job, build, sanitizer):
    program = build("sampling/faults.c", "gcc", "-pthread", f"-fsanitize={sanitizer}",
                    f"-static-lib{sanitizer[0]}san")
    # At this rate a signal comes while the sanitizer is passing on the one before.
    job.run(job.mpiprof, "run", program, "catch_every_signal", MPIPROF_SAMPLE_RATE=10000)
    assert samples_source(job.report())["status"] == "measured"
