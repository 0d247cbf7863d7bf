"""Samples do not fall in step with a loop, and come only in ways that spare system calls."""

import platform

import pytest

from harness import only
from test_sampling import perf_events  # noqa: F401

LAST_UNSAFE, FIRST_SAFE = ("5.9", "5.10") if platform.machine() == "x86_64" else ("5.15", "5.16")


def paced(job, build, *arguments):
    """The seconds of each half by the program's own CPU clock, and the samples."""
    outcome = job.run(job.mpiprof, "run", build("sampling/paced.c", "gcc", "-pthread"), *arguments)
    own = {name: float(seconds) for name, seconds in map(str.split, outcome.stdout.splitlines())}
    return own, job.report()["samples"]


def total_s(samples, function):
    return sum(row["total_s"] for row in samples["functions"] if row["function"] == function)


# 250 independent samples give a half to within 0.03 s, as one standard deviation.
@pytest.mark.usefixtures("perf_events")
@pytest.mark.parametrize("period_us, kind", [
    (4000, "compute"), (4000, "sleep"), (4000, "call"), (3700, "fault"),
    *(pytest.param(period, "compute", marks=pytest.mark.wide) for period in (1000, 2000, 8000))])
def test_a_loop_that_is_sampled_by_the_clock(job, build, period_us, kind):
    own, samples = paced(job, build, period_us, kind)
    assert {name: total_s(samples, name) for name in own} == pytest.approx(own, abs=0.15)
    assert sum(row["self_s"] for row in samples["states"]) == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("verdict", ["refuse", "kill"])
def test_without_perf_the_ticks_serve_and_the_report_says_so(job, build, verdict):
    outcome = job.run(build("sampling/without_perf.c", "gcc"), verdict, job.mpiprof, "run",
                      build("sampling/faults.c", "gcc", "-pthread"), "system_calls")
    report = job.report()
    assert outcome.warnings == []
    assert only(report["samples"]["states"], state="useful")["self_s"] > 0.1
    assert only(report["sources"], name="random sampling")["status"] == "unavailable"
    assert "paced by the clock" in " ".join(job.text().split())


@pytest.mark.usefixtures("perf_events")
@pytest.mark.parametrize("release, version, has_perf, clock", [
    (LAST_UNSAFE, "#1 SMP", True, "user"), (LAST_UNSAFE, "#1 SMP", False, None),
    (LAST_UNSAFE, "#1 SMP PREEMPT_RT", True, None), (FIRST_SAFE, "#1 SMP", False, "cpu")])
def test_only_a_safe_trigger_is_used(job, build, release, version, has_perf, clock):
    fake = build("sampling/fake_kernel.c", "gcc", "-shared", "-fPIC")
    under = [] if has_perf else [build("sampling/without_perf.c", "gcc"), "refuse"]
    job.run(*under, job.mpiprof, "run", build("sampling/faults.c", "gcc", "-pthread"),
            "system_calls", LD_PRELOAD=fake, FAKE_RELEASE=f"{release}.0-fake", FAKE_VERSION=version)
    report = job.report()
    if clock:
        assert report["samples"]["clock"] == clock
    else:
        assert report["samples"] is None
        assert only(report["sources"], name="samples")["status"] == "unavailable"
        assert "can interrupt system calls" in " ".join(job.text().split())
