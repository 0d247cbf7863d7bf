"""Samples read as the user's functions and lines, however the program was built."""

import json
import platform
from pathlib import Path
from typing import Any, Dict, List

import pytest

from harness import OPEN_MPI, PROGRAMS, Builder, Job, line_of, only

CODE = "hotspots/code.c"
REGIONS = "hotspots/regions.cc"
JUMPS = "[jumps to libraries]"
CLANG = {"OMPI_CC": "clang"}
Row = Dict[str, Any]


def planted(seconds: float) -> Any:
    return pytest.approx(seconds, rel=0.3)


def build_code(build: Builder, *flags: str, env: Any = None) -> Path:
    return build(CODE, OPEN_MPI, str(PROGRAMS / "hotspots/other_file.c"), *flags, env=env)


def samples_of(job: Job, program: Path, **variables: Any) -> Row:
    return job.profile(*OPEN_MPI.launch(1), program, **variables)["samples"]


def path_to(tree: List[Row], node: Row) -> List[str]:
    above = [] if node["parent"] is None else path_to(tree, tree[node["parent"]])
    return [*above, node["function"]]


def assert_code_is_named(samples: Row) -> None:
    line = only(samples["lines"], function="innermost", line=line_of(CODE, "innermost"))
    assert (line["file"], line["self_s"]) == (str(PROGRAMS / CODE), planted(0.1))
    for source in (CODE, "hotspots/other_file.c"):
        namesake = only(samples["functions"], function="namesake", file=str(PROGRAMS / source))
        assert namesake["self_s"] == planted(0.1)
    for marker in ("memcpy", "clock"):
        assert sum(call["self_s"] for call in samples["library_calls"]
                   if call["caller"]["line"] == line_of(CODE, marker)) == planted(0.1)


@pytest.mark.parametrize("env, flag", [(None, "-O2"), (None, "-flto"), (None, "-gsplit-dwarf"),
                                       (CLANG, "-O2")], ids=["gcc", "lto", "split", "clang"])
def test_inlined_calls_namesakes_and_libraries(job: Job, build: Builder, env: Any,
                                               flag: str) -> None:
    samples = samples_of(job, build_code(build, flag, env=env))
    assert_code_is_named(samples)
    node = only(samples["tree"], function="innermost")
    assert path_to(samples["tree"], node) == ["main", "outer", "middle", "innermost"]
    assert only(samples["functions"], function="middle")["total_s"] == node["total_s"]


def test_a_separate_debug_file_and_then_none(job: Job, build: Builder) -> None:
    job.run("objcopy", "--only-keep-debug", build_code(build, "-rdynamic"), "app.debug")
    job.run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug",
            build_code(build, "-rdynamic"), "app")
    samples = samples_of(job, job.folder / "app")
    assert_code_is_named(samples)
    assert only(samples["functions"], function="outer")["total_s"] == planted(0.1)
    assert [row for row in job.report()["sources"] if row["name"] == "symbols"] == []

    (job.folder / "app.debug").unlink()
    hottest, *others = [row for row in samples_of(job, job.folder / "app")["functions"]
                        if row["module"] == "app" and row["function"] != JUMPS]
    # The exported main() and other_file() lie beside the static functions that do the work.
    assert (hottest["function"], hottest["self_s"]) == (None, planted(0.3))
    assert sum(row["samples"] for row in others) <= 1
    assert "[app code under main]" in job.text()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program has x86-64 assembly")
@pytest.mark.parametrize("flags", [(), ("-fcf-protection", "-Wl,-z,ibtplt")])
def test_the_jumps_to_libraries_have_a_name(job: Job, build: Builder, flags: Any) -> None:
    job.run(job.mpiprof, "run", "--sample-rate", "1000",
            build("hotspots/endless_jump.c", "gcc", "-fno-builtin", *flags))
    own = {row["function"] for row in job.report()["samples"]["functions"]
           if row["module"] == "endless_jump"}
    assert JUMPS in own and None not in own


def test_mpi_callers_and_one_ranks_report(job: Job, build: Builder) -> None:
    report = job.profile(*OPEN_MPI.launch(2), build_code(build, "-O2"), MPIPROF_STACKS=1,
                         MPIPROF_TIMING="exact")
    callers = {row["stack"][0]["line"]: row["calls"] for row in report["mpi"]["callers"]
               if row["line"] == line_of(CODE, "site")}
    assert callers == {line_of(CODE, "twice"): 4, line_of(CODE, "thrice"): 6}

    command = [job.mpiprof, "report", "profile", "--rank"]
    one = json.loads(job.run(*command, " 1 ", "--format", "json").stdout)
    assert [rank["rank"] for rank in one["ranks"]] == [1]
    assert one["job"] == report["job"]
    assert only(one["mpi"]["functions"], name="MPI_Barrier")["calls"] == 5
    assert "innermost" not in [row["function"] for row in one["samples"]["functions"]]
    beside = only(one["selection"]["functions"], function="innermost")
    assert (beside["time_s"], beside["job_mean_s"]) == (0, planted(0.05))
    assert "thread 0 of rank 1 of 2" in job.run(*command, "1", "--thread", "0").stdout
    assert "highest rank is 1" in job.run(*command, "2", status=1).stderr
    for text in ("-1", "", "1x", "0,1", "9" * 30):
        assert "takes one number" in job.run(*command, text, status=2).stderr


def test_openmp_bodies_read_as_their_functions(omp: Any) -> None:
    program = omp.build(REGIONS, "g++" if omp.is_libgomp else "clang++", "-fopenmp")
    report = omp.job.profile(program, **omp.variables)
    samples = report["samples"]
    for marker, function, seconds in [("relax", "mesh::Grid::relax", 0.2),
                                      ("smooth", "smooth", 0.1)]:
        assert only(samples["functions"], function=function)["self_s"] == planted(seconds)
        node = only(samples["tree"], function=function)
        assert path_to(samples["tree"], node) == ["main", function]
        hottest = only(samples["regions"], line=line_of(REGIONS, marker))["lines"][0]
        assert hottest["function"] == function
        assert hottest["line"] == line_of(REGIONS, f"{marker}_line")
    assert only(report["openmp"]["constructs"], kind="loop")["file"] == str(PROGRAMS / REGIONS)


def test_each_lambda_has_a_row(job: Job, build: Builder) -> None:
    job.run(job.mpiprof, "run", build("hotspots/lambdas.cc", "g++", "-pthread"))
    longer, shorter = (row["self_s"] for row in job.report()["samples"]["functions"]
                       if row["function"].startswith("lambda at line "))
    assert (longer, shorter) == pytest.approx((0.15, 0.05), abs=0.03)
