"""Exact waits and the critical path of real jobs, against the programs' own clocks; and the
default estimates of waiting, against those."""

import json
import shutil
from collections import defaultdict

import pytest

from harness import OPEN_MPI, SOURCE_ROOT, line_of, only

INPUTS = SOURCE_ROOT / "tests" / "data" / "waiting"
SOURCE = "trace/late.c"
CAUSES = {"receive": "late_sender", "send": "late_receiver", "spin": "late_sender",
          "nap": "late_sender", "allreduce": "late_member", "ibarrier": "late_member"}


def traced(job, *command, options=(), **variables):
    outcome = job.run(job.mpiprof, "run", "--trace", *options, "--", *command, **variables)
    assert outcome.warnings == []
    return job.report()


def view(job, *options):
    outcome = job.run(job.mpiprof, "report", "profile", "--format", "json", *options)
    return json.loads(outcome.stdout)


def lateness_s(job):
    """For each way of waiting, how much later the second rank or thread came than the first."""
    marks = defaultdict(list)
    for path in job.folder.glob("marks.*"):
        for way, who, time_s in map(str.split, path.read_text().splitlines()):
            marks[way, int(who)].append(float(time_s))
    return {way: sum(max(late - early, 0) for early, late in zip(marks[way, 0], marks[way, 1]))
            for way, _ in marks}


@pytest.mark.alone
def test_each_way_of_waiting_agrees_with_the_program_s_clock(job, build, mpi):
    report = traced(job, *mpi.launch(2), "--bind-to", "none", build(SOURCE, mpi, "-fopenmp"),
                    OMP_WAIT_POLICY="passive")
    waits, path, late_s = report["exact_waits"], report["critical_path"], lateness_s(job)
    assert waits["unpaired"] == waits["unjudged_s"] == 0
    for way, cause in CAUSES.items():
        row = only(waits["late_ranks"], line=line_of(SOURCE, way), cause=cause, late_rank=1)
        assert row["wait_s"] == pytest.approx(late_s[way], rel=0.1), way
    barrier = only(waits["late_threads"], name="barrier", late_thread=1)
    assert barrier["wait_s"] == pytest.approx(late_s["barrier"], rel=0.1)

    assert path["time_s"] == path["run_s"]
    assert sum(row["time_s"] for row in path["functions"]) == pytest.approx(path["time_s"])
    assert path["run_s"] == pytest.approx(report["job"]["wall_s"], rel=0.1)
    assert path["ranks"][1]["time_s"] >= 0.9 * sum(late_s[way] for way in CAUSES)
    work = [row for row in path["functions"] if row["activity"] == "work"]
    assert work and all(row["main_rank"] == 1 for row in work[:1])
    assert "For exact waiting times and the critical path:" in job.text()

    middle = f"{path['run_s'] / 2:.6f}"
    halves = [view(job, option, middle) for option in ("--to", "--from")]
    for table, field in ("exact_waits", "wait_s"), ("critical_path", "time_s"):
        figures = [half[table][field] for half in halves]
        assert min(figures) > 0 and sum(figures) == pytest.approx(report[table][field], rel=0.01)


def test_a_job_with_no_mpi_has_a_path_as_long_as_its_run(job, build):
    report = traced(job, build("findings/openmp.c", "gcc", "-fopenmp"), "uneven_loop", "flawed", 2,
                    OMP_NUM_THREADS=2, OMP_WAIT_POLICY="passive")
    path = report["critical_path"]
    assert path["time_s"] == path["run_s"] == pytest.approx(report["job"]["wall_s"], abs=1e-4)


def check_estimates(report):
    """In all, and at each site that has a fifth of the waiting."""
    waits, path = report["exact_waits"], report["critical_path"]
    assert waits["unpaired"] == 0 and path["time_s"] == path["run_s"]
    # A profile cannot tell whom a rank held up by losing its core inside a call.
    stalled_s = 2 * report["job"]["cpu_wait_in_mpi_s"]
    figures = defaultdict(lambda: [0, 0])
    for side, rows in enumerate([report["mpi"]["sites"], waits["sites"]]):
        for row in rows:
            for key in "all", (row["name"], row["line"], row["offset"]):
                figures[key][side] += row["wait_s"] or 0
    for key, (estimate_s, exact_s) in figures.items():
        if max(estimate_s, exact_s) > waits["wait_s"] / 5:
            assert abs(estimate_s - exact_s) < 0.1 * exact_s + stalled_s, key


@pytest.mark.alone
def test_uneven_lammps_waits_as_estimated_for_the_rank_on_the_path(job):
    report = traced(job, *OPEN_MPI.launch(2), "lmp", "-in", INPUTS / "in.uneven", "-log", "none",
                    "-var", "steps", 60)
    check_estimates(report)
    top = report["exact_waits"]["sites"][0]
    assert (top["name"], top["cause"], top["late_rank"]) == ("MPI_Send", "late_receiver", 0)
    hottest = next(row for row in report["critical_path"]["functions"] if row["activity"] == "work")
    assert (hottest["name"], hottest["main_rank"]) == ("LAMMPS_NS::PairLJCut::compute", 0)


@pytest.mark.wide
@pytest.mark.alone
def test_ranks_that_take_turns_with_large_messages_wait_as_estimated(job, build, mpi):
    check_estimates(traced(job, *mpi.launch(2), build("trace/turns.c", mpi)))


@pytest.mark.wide
@pytest.mark.alone
@pytest.mark.parametrize("mesh_ranks", [0, 1])
def test_gromacs_waits_as_estimated(job, mesh_ranks):
    shutil.copy(INPUTS / "water.top", job.folder)
    job.run("gmx", "solvate", "-cs", "spc216", "-box", 4, "-p", "water.top", "-o", "water")
    job.run("gmx", "grompp", "-f", INPUTS / "water.mdp", "-c", "water.gro", "-p", "water.top",
            "-o", "water")
    check_estimates(traced(job, *OPEN_MPI.launch(2), "gmx_mpi", "mdrun", "-s", "water", "-nsteps",
                           100, "-notunepme", "-npme", mesh_ranks, OMP_NUM_THREADS=1))
