"""Execution counts of the lines in code built with --coverage."""

import json
import shutil
from pathlib import Path
from typing import Any, Dict

import pytest

from harness import PROGRAMS, Builder, Job, Mpi, line_of, only

LINES = "counts/lines.c"
HYBRID = "counts/hybrid.c"
FLAGS = ("-O0", "--coverage", "-fopenmp")


def covered(job: Job, *command: Any, **variables: Any) -> Any:
    """Also checks that the run leaves no temporary file."""
    temporary = job.folder.parent / "temporary"
    temporary.mkdir(exist_ok=True)
    outcome = job.run(job.mpiprof, "run", "--coverage", "--", *command,
                      **{"TMPDIR": temporary, **variables})
    assert outcome.warnings == [] and list(temporary.glob("mpiprof*")) == []
    return job.report()


def row_at(report: Any, source: str, marker: str) -> Any:
    return only(report["coverage"]["lines"], file=str(PROGRAMS / source),
                line=line_of(source, marker))


def counts_of(report: Any) -> Dict[int, int]:
    return {row["line"]: row["count"] for row in report["coverage"]["lines"]}


def counts_by_gcov(job: Job, program: Path) -> Dict[int, int]:
    (data,) = program.parent.glob("*.gcda")
    (file,) = json.loads(job.run("gcov", "--json-format", "--stdout", data).stdout)["files"]
    return {line["line_number"]: line["count"] for line in file["lines"]}


def complaint(report: Any, status: str = "unavailable") -> str:
    assert (report["coverage"] is None) == (status == "unavailable")
    return only(report["sources"], name="coverage", status=status)["reason"]


@pytest.mark.parametrize("flags", [FLAGS], ids=["openmp"])
def test_each_run_starts_from_zero_and_the_users_file_adds_up(job: Job, build: Builder,
                                                              flags: Any) -> None:
    program = build(LINES, "gcc", *flags, name="repeated")
    job.run(program)
    once = counts_by_gcov(job, program)
    for runs in (2, 3):
        report = covered(job, program)
        assert counts_of(report) == once
        assert counts_by_gcov(job, program) == {line: runs * count for line, count in once.items()}
    assert [row_at(report, LINES, marker)["count"]
            for marker in ("always", "quarter", "never", "exit")] == [1000, 250, 0, 1]
    assert only(report["sources"], name="coverage")["status"] == "measured"


def test_ranks_and_threads(job: Job, build: Builder, mpi: Mpi) -> None:
    program = build(HYBRID, mpi, *FLAGS)
    report = covered(job, *mpi.launch(2), program)
    step = row_at(report, HYBRID, "step")
    assert step["count"] == 300001 == counts_by_gcov(job, program)[step["line"]]
    assert step["ranks"] == [{"rank": 0, "count": 100000}, {"rank": 1, "count": 200001}]
    assert row_at(report, HYBRID, "rank1")["ranks"] == [{"rank": 1, "count": 1}]
    assert row_at(report, HYBRID, "never")["count"] == 0
    assert f"hybrid.c:{step['line']} 300,001 100,000 0 150,000 200,001 1" in \
        " ".join(job.text().split())


def test_a_rank_whose_counters_are_unread_is_not_a_zero(job: Job, build: Builder, mpi: Mpi) -> None:
    program = build(HYBRID, mpi, *FLAGS, name="partly")
    report = covered(job, *mpi.launch(2), program, ":", "-np", "1", "env", "TMPDIR=/nonexistent",
                     "OMPI_MCA_orte_tmpdir_base=/tmp", program)
    assert "set TMPDIR" in only(report["sources"], name="coverage", status="unavailable")["reason"]
    assert "300,001 100,000 0 150,000 200,001 1" in " ".join(job.text().split())


def test_fortran(job: Job, build: Builder) -> None:
    source = "counts/steps.f90"
    assert row_at(covered(job, build(source, "gfortran", *FLAGS)), source, "weigh")["count"] == 3000


def test_a_shared_library_and_the_users_own_prefix(job: Job, build: Builder) -> None:
    library = build(LINES, "gcc", *FLAGS, "-shared", "-fPIC", "-Dmain=library_main", name="libl.so")
    report = covered(job, build(LINES, "gcc", *FLAGS, "-DLIBRARY", library),
                     GCOV_PREFIX="mine", GCOV_PREFIX_STRIP="99")
    assert row_at(report, LINES, "always")["count"] == 2000
    assert len(list((job.folder / "mine").glob("*.gcda"))) == 2


def test_missing_and_foreign_notes(job: Job, build: Builder) -> None:
    program = build(LINES, "gcc", *FLAGS, name="noteless")
    (notes,) = program.parent.glob("*.gcno")
    notes.unlink()
    assert f"{notes} cannot be read (No such file" in complaint(covered(job, program))
    shutil.copy(next(build(LINES, "gcc", *FLAGS).parent.glob("*.gcno")), notes)
    assert f"{notes} is from another compilation" in complaint(covered(job, program))


def test_one_unit_without_notes_leaves_the_others(job: Job, build: Builder) -> None:
    program = build(LINES, "gcc", *FLAGS, PROGRAMS / "counts/own_hooks.c")
    next(program.parent.glob("*own_hooks.gcno")).unlink()
    report = covered(job, program)
    assert "own_hooks.gcno cannot be read" in complaint(report, "truncated")
    assert row_at(report, LINES, "always")["count"] == 1000


def test_missing_wrong_and_broken_gcov(job: Job, build: Builder) -> None:
    program = build(LINES, "gcc", *FLAGS)
    version = job.run("gcc", "-dumpversion").stdout.strip().partition(".")[0]
    assert complaint(covered(job, program, PATH=job.folder)) == \
        f"gcov cannot be run (No such file or directory); set MPIPROF_GCOV to the gcov of GCC " \
        f"{version}, which built the code"
    other = job.folder / "other-gcov"
    for claimed, fault in [("4", "is GCC 4's"), (version, "gave no counts")]:
        other.write_text(f"#!/bin/sh\necho 'gcov (GCC) {claimed}.1.0'\n")
        other.chmod(0o755)
        assert f"{other} {fault}" in complaint(covered(job, program, MPIPROF_GCOV="other-gcov"))
    assert covered(job, program, PATH=job.folder, MPIPROF_GCOV=shutil.which("gcov"))["coverage"]


@pytest.mark.parametrize("compiler, flags, words", [
    ("gcc", ("-fopenmp",), "no code that was built with --coverage is loaded"),
    ("gcc", (*FLAGS, "-s"), "stripped"),
    ("gcc", (*FLAGS, "-DDUMPS"), "had already written its .gcda files"),
    ("clang", FLAGS, "has clang's counters"),
])
def test_says_why_there_are_no_counts(job: Job, build: Builder, compiler: str, flags: Any,
                                      words: str) -> None:
    assert words in complaint(covered(job, build(LINES, compiler, *flags)))
    assert "coverage unavailable" in job.text()
