"""With no option, a site's time is divided among its callers as the program's own clock has it."""

import json
from collections import Counter
from typing import Any, Dict, List, Tuple

import pytest

from harness import MPICH, OPEN_MPI, PROGRAMS, Builder, Job, Mpi, line_of, only

SOURCE = "sampling/callers.c"
WRAPPED = {"MPI_Recv": ("mpi", "recv"), "pwrite": ("io", "write"), "MPI_Test": ("mpi", "test")}
Row = Dict[str, Any]


def run(job: Job, build: Builder, mpi: Mpi, *options: str, hangs: bool = False) -> Row:
    """The seconds and the calls of each wrapper's callers, as the program counted them."""
    outcome = job.run(job.mpiprof, "run", *options, "--", *mpi.launch(2),
                      build(SOURCE, mpi, "-fopenmp"), *(["hang"] if hangs else []),
                      status=None if hangs else 0)
    return {words[0]: {"many": (float(words[1]), int(words[2])),
                       "few": (float(words[3]), int(words[4]))}
            for words in map(str.split, outcome.stdout.splitlines())
            if words and words[0] in WRAPPED}


def callers_at(report: Row, subject: str, marker: str, source: str = SOURCE) -> List[Row]:
    return [row for row in report[subject]["callers"] if row["line"] == line_of(source, marker)
            and row["file"].endswith(source)]


def functions_of(caller: Row) -> Tuple[str, ...]:
    return tuple(step["function"] for step in caller["stack"])


def assert_callers_add_up_on_each_rank(job: Job) -> None:
    saved = json.loads(job.text("profile.json"))
    for sites, callers, column in [("mpi_calls", "mpi_callers", "time_ns"),
                                   ("io_sites", "io_callers", "time_ns"),
                                   ("io_sites", "io_callers", "before_init_ns")]:
        sums: Dict[str, Any] = {sites: Counter(), callers: Counter()}
        for table, times in sums.items():
            for row in saved[table]:
                times[row["name"], row["module"], row["offset"], row["rank"]] += row[column]
        assert +sums[callers] == +sums[sites]
        assert sums[sites]


def assert_within_10_points(callers: List[Row], many_s: float, few_s: float) -> None:
    """The program's clock also has any time without a core just outside a call, or between polls.
    The site lacks that, so either caller may."""
    times = {functions_of(row)[0]: row["time_s"] for row in callers}
    site_s = times["many"] + times["few"]
    assert times["many"] < many_s + 0.1 * site_s and times["few"] < few_s + 0.1 * site_s


@pytest.mark.parametrize("mpi_, options", [
    (OPEN_MPI, ()), (MPICH, ("--sample-rate", "0")),
    pytest.param(MPICH, (), marks=pytest.mark.wide),
    pytest.param(OPEN_MPI, ("--sample-rate", "0"), marks=pytest.mark.wide)],
    ids=["openmpi", "mpich-unsampled", "mpich", "openmpi-unsampled"])
def test_callers_by_default(job: Job, build: Builder, mpi_: Mpi, options: Tuple[str, ...]) -> None:
    own = run(job, build, mpi_, *options)
    report = job.report()
    for name, site in WRAPPED.items():
        assert_within_10_points(callers_at(report, *site), own[name]["many"][0],
                                own[name]["few"][0])
    assert_callers_add_up_on_each_rank(job)
    assert {(row["estimated"], row["calls"])
            for row in report["mpi"]["callers"] + report["io"]["callers"]} == {(True, None)}

    early = only(callers_at(report, "io", "write"), time_s=0)
    assert functions_of(early) == ("before_init", "main") and early["before_init_s"] > 0
    in_callback, in_worker = sorted(map(functions_of, callers_at(report, "mpi", "barrier")),
                                    reverse=True)
    assert in_callback[:1] + in_callback[-2:] == ("on_free", "call_back", "main")
    assert in_worker == ("in_worker", "in_worker", "main")
    if not options:
        folded = job.run(job.mpiprof, "report", "profile", "--format", "folded").stdout
        assert "main;nap;[blocked] " in folded
        assert "Call graph" not in job.full_text()


def test_the_option_counts_each_callers_calls(job: Job, build: Builder) -> None:
    own = run(job, build, OPEN_MPI, "--stacks", "--sample-rate", "0")
    report = job.report()
    assert_callers_add_up_on_each_rank(job)
    for name in ("MPI_Recv", "pwrite"):
        found = {functions_of(row)[0]: (row["calls"], row["estimated"])
                 for row in callers_at(report, *WRAPPED[name])}
        assert [found["many"], found["few"]] == [(own[name][caller][1], False)
                                                 for caller in ("many", "few")]


def test_a_call_that_never_returns_goes_to_its_own_caller(job: Job, build: Builder) -> None:
    own = run(job, build, OPEN_MPI, hangs=True)["MPI_Recv"]
    assert_callers_add_up_on_each_rank(job)
    times = {functions_of(row): row["time_s"] for row in callers_at(job.report(), "mpi", "recv")}
    assert times.pop(("many", "main")) + times.pop(("few", "main")) <= 1.1 * (
        own["many"][0] + own["few"][0])
    assert times["hang", "main"] > 0.2


def test_callers_in_python(job: Job) -> None:
    """Both callers have the same native frames."""
    source = "sampling/callers.py"
    outcome = job.run(job.mpiprof, "run", *OPEN_MPI.launch(2), "/usr/bin/python3",
                      PROGRAMS / source)
    callers = callers_at(job.report(), "mpi", "recv", source)
    assert_within_10_points([row for row in callers if row["name"] == "MPI_Recv"],
                            *map(float, outcome.stdout.split()))
    assert_callers_add_up_on_each_rank(job)


@pytest.mark.wide
def test_callers_in_fortran(job: Job, build: Builder, mpi: Mpi) -> None:
    source = "sampling/callers.f90"
    report = job.profile(*mpi.launch(1), build(source, mpi, "-fno-inline"))
    assert_callers_add_up_on_each_rank(job)
    for subject, marker in (("mpi", "reduce"), ("io", "flush")):
        paths = {functions_of(row)[:2] for row in callers_at(report, subject, marker, source)}
        assert paths == {("wrappers::solve", "callers")}
