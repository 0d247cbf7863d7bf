"""Runs jobs with --counters, on the machine's own counters or on a stand-in for them."""

import functools
import json
import platform
import subprocess

import pytest

# Both count page faults. The second goes through PAPI, and needs pretend_processor().
FAULTS = ["page-faults", "PAPI_L1_DCM"]


@functools.lru_cache(maxsize=None)
def machine_counts(event):
    try:
        done = subprocess.run(["perf", "stat", "-e", event, "true"], capture_output=True, text=True)
    except FileNotFoundError:
        pytest.skip("perf is not installed")
    return done.returncode == 0 and "<not" not in done.stderr


def need(event):
    if not machine_counts(event):
        pytest.skip(f"`perf stat` cannot count {event} here")


def need_papi(job):
    if not (job.lib / "mpiprof/papi.so").exists():
        pytest.skip("mpiprof was built without PAPI")


def pretend_processor(job, build):
    """PAPI and the kernel's path then find a Skylake, all of whose events count page faults."""
    need("page-faults")
    need_papi(job)
    if platform.machine() != "x86_64":
        pytest.skip("PAPI can be made to see a Skylake only on x86-64")
    job.environment.update(
        LIBPFM_FORCE_PMU="skl",
        LD_AUDIT=build("counters/fake_processor.c", "gcc", "-shared", "-fPIC", name="fake.so"))


def count(job, counters, *command, **variables):
    outcome = job.run(job.mpiprof, "run", "--counters", counters, *command, **variables)
    return outcome, job.report()


def plant_counts(job, counts, scaled=(), wall_s=2):
    """Puts these counts in every scope of a saved profile that has one counter."""
    saved = json.loads(job.text("profile.json"))
    for rank in saved["ranks"]:
        rank["wall_ns"] = wall_s * 10**9
    saved["counters"] = [{**row, "counter": name, "count": value, "scaled": int(name in scaled)}
                         for row in saved["counters"] for name, value in counts.items()]
    (job.folder / "profile.json").write_text(json.dumps(saved))
