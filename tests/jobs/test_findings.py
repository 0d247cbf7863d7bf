"""Programs with a planted flaw each. Other jobs add waits of their own, which the report must put
down to the lack of cores. So these tests check what is named beside that, and times only within
wide bounds; `make bench` has the accuracy."""

import csv
import json
import os
from pathlib import Path

import pytest

from expectations import skip_if_starved
from harness import MPICH, OPEN_MPI, PROGRAMS, line_of, only

FLAWS = {flaw["case"]: flaw for flaw in
         csv.DictReader((PROGRAMS / "findings" / "flaws.csv").read_text().splitlines())}
STEPS = 12
LACK_OF_CORES = ("busy_host", "shared_cores", "oversubscription")
# Like the flaws that lie in overheads, these leave no thread with more CPU time than the others.
HIDDEN_BY_OTHER_JOBS = ("shared_core", "late_clock", "uneven_sections")
OUTSIDE_RUN = ("slow_startup", "slow_shutdown")


def cases_in(*sources):
    return [case for case, flaw in FLAWS.items() if flaw["source"] in sources]


def run_on_mpi(job, build, mpi, case, form="flawed", binding="none"):
    flaw = FLAWS.get(case, {"source": "mpi.c", "ranks": 2, "threads": 1})
    flags = ["-fopenmp"] if flaw["source"] == "hybrid.c" else []
    program = build(f"findings/{flaw['source']}", mpi, *flags)
    return job.profile(*mpi.launch(flaw["ranks"]), "--bind-to", binding, program, case, form, STEPS,
                       OMP_NUM_THREADS=flaw["threads"], OMP_WAIT_POLICY="passive",
                       OMPI_MCA_mpi_yield_when_idle=int(case != "needless_polls"))


def flaws_of(report, flaw):
    """The findings that the program's own code or launch is to blame for."""
    ignored = {*OUTSIDE_RUN, *LACK_OF_CORES, "blocked" if flaw["sleep_is_work"] else None}
    return [each for each in report["findings"] if each["kind"] not in ignored - {flaw["kind"]}]


def check(report, flaw):
    is_overhead = not flaw["planted_ms_per_step"] and flaw["kind"] != "file_io"
    if is_overhead or flaw["case"] in HIDDEN_BY_OTHER_JOBS:
        skip_if_starved(report)
    if flaw["case"] == "locked_rand" and report["job"]["cpu_wait_s"] > report["job"]["wall_s"] / 3:
        pytest.skip("the threads took turns on one core, and so did not contend")
    findings = flaws_of(report, flaw)
    finding = next((each for each in findings if each["kind"] == flaw["kind"]), None)
    assert finding, [each["text"] for each in report["findings"]]
    assert finding["cost_s"] >= findings[0]["cost_s"] / 2
    for name in ("rank", "thread", "function", "activity"):
        assert flaw[name] in ("", str(finding["cause"][name])), finding
    if flaw["kind"] == "file_io":
        assert all(each["cost_s"] < finding["cost_s"] / 3 for each in findings[1:]), "one flaw"
    if flaw["kind"] not in LACK_OF_CORES:
        source = f"findings/{Path(finding['file']).name}"
        # GCC's line table gives the start of that loop the line of its body.
        lines_after = 2 if flaw["case"] == "tiny_chunks" else 1
        assert 0 <= finding["line"] - line_of(source, flaw["case"]) <= lines_after
    if flaw["planted_ms_per_step"]:
        assert finding["cost_s"] >= STEPS * int(flaw["planted_ms_per_step"]) / 1000 / 3
    assert 0 < finding["gain_s"] < report["job"]["wall_s"]

    costs = [each["cost_s"] for each in report["findings"]
             if each["cost_s"] and each["kind"] not in OUTSIDE_RUN]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) < sum(thread["measured_s"] for thread in report["threads"])
    factors = report["efficiency"]
    assert factors["parallel"] == pytest.approx(
        factors["mpi_load_balance"] * factors["mpi_communication"] * factors["openmp"]
        * factors["activity"])


@pytest.mark.alone
@pytest.mark.parametrize("case", cases_in("mpi.c", "hybrid.c"))
def test_flaw_on_open_mpi(job, build, case):
    binding = "core" if case == "shared_core" else "none"
    check(run_on_mpi(job, build, OPEN_MPI, case, binding=binding), FLAWS[case])


@pytest.mark.alone
@pytest.mark.parametrize("case", ["late_poll", "late_large_receive", "uneven_reduction"])
def test_flaw_on_mpich(job, build, case):
    check(run_on_mpi(job, build, MPICH, case), FLAWS[case])


@pytest.mark.alone
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("case", cases_in("openmp.c"))
def test_openmp_flaw(job, build, case, compiler):
    # Threads that sleep between small regions have the other flaw of slow wake-ups.
    policy = "active" if case == "small_regions" else "passive"
    report = job.profile(build("findings/openmp.c", compiler, "-fopenmp"), case, "flawed", STEPS,
                         OMP_NUM_THREADS=FLAWS[case]["threads"], OMP_WAIT_POLICY=policy)
    check(report, FLAWS[case])


@pytest.mark.alone
@pytest.mark.parametrize("case", ["late_chain", "uneven_root", "serial_output", "needless_naps"])
def test_a_twin_loses_far_less(job, build, case):
    flawed, fixed = (flaws_of(run_on_mpi(job, build, OPEN_MPI, case, form), FLAWS[case])
                     for form in ("flawed", "fixed"))
    assert sum(each["cost_s"] for each in fixed) < flawed[0]["cost_s"] / 2


@pytest.mark.alone
def test_a_team_on_one_cpu_is_not_told_that_its_regions_are_small(job, build):
    cpu = min(os.sched_getaffinity(0))
    report = job.profile("taskset", "-c", cpu, build("findings/openmp.c", "gcc", "-fopenmp"),
                         "small_regions", "flawed", 1, OMP_NUM_THREADS=4, OMP_WAIT_POLICY="passive")
    kinds = [each["kind"] for each in report["findings"] if each["kind"] not in OUTSIDE_RUN]
    assert kinds[0] in LACK_OF_CORES and "small_regions" not in kinds
    assert report["job"]["cpu_wait_in_openmp_s"] > report["job"]["wall_s"]


@pytest.mark.alone
def test_a_large_transfer_is_not_called_waiting(job, build, mpi):
    report = run_on_mpi(job, build, mpi, "large_transfers")
    calls = [only(report["mpi"]["functions"], name=name) for name in ("MPI_Send", "MPI_Recv")]
    assert sum(call["wait_s"] for call in calls) < sum(call["time_s"] for call in calls) / 2
    skip_if_starved(report)
    assert "large_transfers" in [each["kind"] for each in report["findings"]]


def test_one_rank_s_report_has_the_waiting_that_the_whole_job_shows(job, build):
    whole = run_on_mpi(job, build, OPEN_MPI, "late_large_receive")
    part = json.loads(job.run(job.mpiprof, "report", "profile.json", "--format", "json",
                              "--rank", 1).stdout)
    assert (only(part["mpi"]["sites"], name="MPI_Wait")["wait_s"]
            == only(whole["mpi"]["sites"], name="MPI_Wait")["wait_s"] > 0)
    assert part["findings"] == whole["findings"]
