"""The whole command: what comes before and after the run."""

import csv
import io
import json
import signal

import pytest

from background import flowed, started, status_with
from harness import MPICH, OPEN_MPI, PROGRAMS, line_of, only
from ways_in import link_flags, run_through

SOURCE = "startup/stages.c"
START_ROUNDING_S = 0.011


def stage_times(report):
    return {stage["name"]: stage["time_s"] for stage in report["command"]["stages"]}


def startup_states(report, stage):
    return {row["name"]: row["time_s"] for row in report["command"]["startup_states"]
            if row["stage"] == stage}


def test_a_whole_command(job, build):
    wrapper = job.folder / "wrapper"
    wrapper.write_text('#!/bin/sh\nsleep 0.2\nexec "$@"\n')
    wrapper.chmod(0o755)
    outcome = job.run(job.mpiprof, "run", "--", *OPEN_MPI.launch(2), wrapper,
                      build(SOURCE, OPEN_MPI), 0.6, 0.25, 0.7, 1)
    before_s, nap_s, after_s = map(float, outcome.stdout.split())
    assert outcome.warnings == [] and "the report is updated" in outcome.stderr
    assert "Command so far" in outcome.stderr and "slow to start" in outcome.stderr
    assert job.files() == ["profile.json", "profile.txt", "wrapper"] and job.state_files() == []

    report = job.report()
    late = only(report["ranks"], rank=1)
    assert late["before_init_s"] >= 0.2 + before_s - START_ROUNDING_S
    assert late["after_finalize_s"] == pytest.approx(after_s, rel=0.1)
    parts = "launch before_init init wall finalize report finalize_end after_finalize launcher_end"
    command_s = report["job"]["command_s"]
    for rank in report["ranks"]:
        assert sum(rank[f"{part}_s"] for part in parts.split()) == pytest.approx(command_s, rel=0.1)
    assert 0.8 * outcome.elapsed_s < command_s < outcome.elapsed_s + START_ROUNDING_S
    assert sum(stage_times(report).values()) == pytest.approx(command_s)

    own = json.loads(job.run(job.mpiprof, "report", "profile", "--format=json", "--rank=1").stdout)
    states = startup_states(own, "before_init")
    assert states["useful"] == pytest.approx(0.6, rel=0.1)
    assert 0.9 * 0.25 <= states["blocked"] <= 1.1 * nap_s
    assert states["loading"] >= 0.2 - START_ROUNDING_S
    assert sum(states.values()) == pytest.approx(late["before_init_s"], rel=0.02)
    assert sum(startup_states(own, "init").values()) == pytest.approx(late["init_s"], rel=0.01)
    mesh = only(report["command"]["startup_functions"], function="read_mesh", stage="before_init")
    assert mesh["self_s"] == pytest.approx(0.6, rel=0.1)
    assert any(row["stage"] == "init" and row["module"]
               for row in report["command"]["startup_functions"])
    assert "read_mesh" not in [row["function"] for row in report["samples"]["functions"]]

    start = only(report["findings"], kind="slow_startup", gain_s=late["before_init_s"])
    only([start["cause"]], rank=1, function="read_mesh", line=line_of(SOURCE, "mesh"))
    assert "slow_shutdown" in [finding["kind"] for finding in report["findings"]]
    assert "Whole command" in job.text().splitlines()[1] and "healthy" not in job.text()
    shown = {form: job.run(job.mpiprof, "report", "profile", "--format", form).stdout
             for form in ("csv", "html")}
    only(list(csv.DictReader(io.StringIO(shown["csv"]))), kind="startup_function",
         function="read_mesh")
    assert "Whole command" in shown["html"]
    changes = job.run(job.mpiprof, "diff", "profile", "profile").stdout
    assert "Whole command" in changes


@pytest.mark.parametrize("way, launcher", [("inner-run", OPEN_MPI), ("preload", MPICH),
                                           ("relink", MPICH), ("no-launcher", MPICH)],
                         ids=lambda each: getattr(each, "name", each))
def test_a_rank_records_from_its_load(request, job, build, way, launcher):
    program = build(SOURCE, launcher, *link_flags(job, way))
    outcome = run_through(way, request, launcher, program, 0.15, 0, 0.55 * (way == "relink"), 0)
    before_s, _, after_s = map(float, outcome.stdout.split())
    report = job.report()
    first = only(report["ranks"], rank=0, launch_s=None, launcher_end_s=None)
    assert before_s <= first["before_init_s"] < outcome.elapsed_s - first["init_s"]
    mesh = only(report["command"]["startup_functions"], function="read_mesh")
    assert mesh["self_s"] == pytest.approx(0.15, rel=0.15)
    if way == "relink":
        assert first["after_finalize_s"] == pytest.approx(after_s, rel=0.1)
        assert only(report["ranks"], rank=1)["after_finalize_s"] is None
    assert "healthy" not in job.text() and job.state_files() == []


def test_python_records_before_it_loads_mpi_and_its_helpers_do_not(job):
    outcome = job.preloaded(*OPEN_MPI.launch(1), "/usr/bin/python3",
                            PROGRAMS / "startup/late_import.py")
    state_files, before_s = outcome.stdout.split()
    report = job.report()
    assert state_files == "1" and report["ranks"][0]["before_init_s"] > float(before_s)
    assert sum(row["self_s"] for row in report["command"]["startup_functions"]
               if row["stage"] == "before_init") > 0.18


@pytest.mark.parametrize("then", ["return", "exec", "_exit"])
def test_a_rank_that_starts_no_mpi_after_all_leaves_nothing(job, build, then):
    outcome = job.preloaded(*MPICH.launch(1), build(SOURCE, MPICH), THEN=then)
    assert (outcome.stdout, outcome.stderr) == ("1\n", "")
    assert job.files() == [] and job.state_files() == []


def test_a_program_that_is_killed_before_it_is_a_rank_leaves_nothing(job, build):
    outcome = job.preloaded(build(SOURCE, MPICH), THEN="kill", status=-signal.SIGKILL)
    assert (outcome.stdout, outcome.stderr) == ("0\n", "")
    assert job.files() == [] and job.state_files() == []


def test_other_programs_do_not_record(job, build):
    """One is linked with an MPI that it has no call to start, and one is no rank."""
    linked = build("symbols/plain.c", MPICH, "-Wl,--no-as-needed")
    for command in ([linked], ["/usr/bin/python3", "-S", "-c", ""], [*MPICH.launch(1), "true"]):
        job.preloaded(*command, status=None)
    assert not job.state_dir.exists() and job.files() == []


def test_a_report_that_was_touched_is_left_alone(job, build):
    script = f'{build(SOURCE, MPICH)} 0 0 0 0; echo mine >> profile.txt; sleep 0.55'
    outcome = job.run(job.mpiprof, "run", "--", *MPICH.launch(1), "sh", "-c", script)
    assert "the report is left without" in outcome.stderr and job.text().endswith("mine\n")
    assert job.files() == ["profile.json", "profile.txt"]


def test_a_rank_that_is_stuck_before_init(job, build):
    with started(job, job.mpiprof, "run", "--", *OPEN_MPI.launch(2), build(SOURCE, OPEN_MPI),
                 0, 1000, 0, 1) as process:
        status_with(job, "2 ranks, running", "rank 1: before MPI_Init for",
                    "rank 0: inside MPI_Init")
        process.send_signal(signal.SIGTERM)
        process.outcome()
    report = job.report()
    only([report["job"]], end="incomplete", missing_rank_count=0, command_s=None)
    assert only(report["ranks"], rank=1, init_s=None)["before_init_s"] > 0
    assert "rank 1: before MPI_Init for" in flowed(job.text()) and job.state_files() == []


def test_a_start_up_outside_the_profiled_time_is_told_but_is_no_finding(job, build):
    outcome = job.run(job.mpiprof, "run", "--paused", "--", build(SOURCE, MPICH), 0, 0.55, 0, 0)
    report = job.report()
    assert stage_times(report)["before_init"] >= float(outcome.stdout.split()[0])
    assert report["findings"] == [] and report["command"]["startup_functions"] == []
    assert "before MPI_Init" in job.text().splitlines()[1]
