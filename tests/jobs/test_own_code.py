"""The user's own line behind a library or a wrapper, in findings, tables and annotated source."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

import pytest

from harness import MPICH, OPEN_MPI, PROGRAMS, Builder, Job, line_of, only, output_of

Row = Dict[str, Any]
WAITS = ("collective_imbalance", "late_sender", "late_receiver")
KSP, H5, KOKKOS = "libraries/ksp.c", "libraries/h5.c", "libraries/kokkos.cc"
WRAPPERS, SOLVER, USER = "libraries/wrappers.c", "libraries/solver.c", "libraries/solver_user.c"
CLANG = {"OMPI_CC": "clang", "OMPI_CXX": "clang++"}
wide = pytest.mark.wide


def shown(job: Job, command: str, *options: str) -> str:
    return str(job.run(job.mpiprof, command, "calm.json", *options).stdout)


def report_of(job: Job, *options: str) -> Tuple[Row, str]:
    """The report and its first screen, as of a slower machine with no other jobs. The finding
    on a busy host would take most of every other finding's cost."""
    profile = json.loads(job.text("profile.json"))
    profile["cpu_waits"] = []
    time_ns: Dict[Tuple[int, int, str], int] = Counter()
    for row in profile["thread_states"]:
        time_ns[row["rank"], row["thread"], row["state"]] += row["time_ns"]
        row["state"] = "useful" if row["state"] == "cpu_wait" else row["state"]
    for row in profile["samples"]:
        useful_ns = time_ns[row["rank"], row["thread"], "useful"]
        if row["state"] == "useful" and useful_ns:
            row["time_ns"] += \
                row["time_ns"] * time_ns[row["rank"], row["thread"], "cpu_wait"] // useful_ns
    (job.folder / "calm.json").write_text(json.dumps(profile))
    first_screen = shown(job, "report", "--table", "summary,findings", *options)
    return (json.loads(shown(job, "report", "--format", "json", *options)),
            " ".join(first_screen.split()))


def at(source: str, marker: str, function: str, entry: Optional[str] = None) -> Row:
    return {"file": str(PROGRAMS / source), "line": line_of(source, marker), "function": function,
            "entry": entry}


def words(place: Row) -> str:
    where = f"{place['function']} ({Path(place['file']).name}:{place['line']})"
    return f"{place['entry']}, called from {where}" if place["entry"] else where


def waits(report: Row) -> List[Row]:
    return [finding for finding in report["findings"] if finding["kind"] in WAITS]


def annotated(job: Job, place: Row) -> Row:
    files = json.loads(shown(job, "annotate", "--format", "json"))["files"]
    return dict(only(only(files, file=place["file"])["lines"], line=place["line"]))


def flags_of(package: str) -> List[str]:
    return str(output_of("pkg-config", "--cflags", "--libs", package)).split()


def test_petsc(job: Job, build: Builder) -> None:
    job.preloaded(*OPEN_MPI.launch(2), build(KSP, OPEN_MPI, *flags_of("petsc")))
    report, first_screen = report_of(job)
    solve = at(KSP, "solve", "main", "KSPSolve")
    finding = only(waits(report), **solve)
    assert {**solve, "rank": 0, "thread": 0, "activity": "compute"}.items() <= \
        finding["cause"].items()
    assert f"in {words(solve)}" in first_screen

    site = report["mpi"]["sites"][0]
    assert site["module"].startswith("libpetsc") and site["offset"] and site["line"] is None
    assert solve.items() <= site["own_callers"][0].items()
    assert solve.items() <= report["samples"]["own_lines"][0].items()
    assert solve.items() <= report["samples"]["functions"][0]["caller"].items()
    line = annotated(job, solve)
    assert line["entry"] == "KSPSolve" and line["mpi_estimated"] and line["mpi_calls"] is None
    assert line["mpi_s"] >= site["own_callers"][0]["time_s"] * 0.99
    assert not re.findall(r".*petsc\S*\+0x.*", job.full_text())
    assert "[libpetsc_real code under MatSolve]" in shown(job, "report", "--format", "callgrind")
    compared = shown(job, "diff", "profile.json", "--all")
    assert "MPI_Allreduce under VecNorm" in compared and not re.search(r"(?m)^\S.*\),  ", compared)


def test_parallel_hdf5(job: Job, build: Builder) -> None:
    job.preloaded(*OPEN_MPI.launch(2), build(H5, OPEN_MPI, *flags_of("hdf5-openmpi")))
    report, first_screen = report_of(job)
    write = at(H5, "write", "write_particles", "H5Dwrite")
    assert only(report["findings"], kind="tiny_io", **write)
    assert re.search(r"MPI_File_write_at takes .* over 40,00\d calls", first_screen)
    assert f"of that is in {words(write)}" in first_screen
    assert not re.findall(r".*hdf5\S*\+0x.*", job.full_text())


@pytest.mark.parametrize("env, flag", [(None, "-O2"), pytest.param(None, "-O0", marks=wide),
                                       pytest.param(CLANG, "-O2", marks=wide),
                                       pytest.param(CLANG, "-O0", marks=wide)])
def test_kokkos(job: Job, build: Builder, env: Any, flag: str) -> None:
    program = build(KOKKOS, OPEN_MPI, flag, "-DOMPI_SKIP_MPICXX", "-I/usr/include/trilinos",
                    "-ltrilinos_kokkoscore", env=env)
    job.preloaded(*OPEN_MPI.launch(2), program)
    report, first_screen = report_of(job)
    kernel = at(KOKKOS, "kernel", f"lambda at line {line_of(KOKKOS, 'lambda')} in advance")
    cause = only(waits(report), **at(KOKKOS, "barrier", "main"))["cause"]
    assert words(kernel) == words({**cause, "entry": None}) and words(kernel) in first_screen
    assert not re.search(r"\}::operator\(\)|\$_\d+::operator\(\)", first_screen)


@pytest.mark.parametrize("mpi_used, flags", [
    (OPEN_MPI, ()), pytest.param(OPEN_MPI, ("-DWRAPPER=inline",), marks=wide),
    pytest.param(MPICH, ("-O0",), marks=wide)], ids=["jump", "inlined", "plain"])
@pytest.mark.parametrize("flaw, kind, wrapper, marker, caller", [
    ("mpi", "collective_imbalance", "meet", "waits", "solve"),
    ("sleep", "blocked", "nap", "sleeps", "back_off"),
    ("write", "file_io", "put", "writes", "save")])
def test_a_thin_wrapper(job: Job, build: Builder, mpi_used: Any, flags: Any, flaw: str, kind: str,
                        wrapper: str, marker: str, caller: str) -> None:
    program = build(WRAPPERS, mpi_used, *flags)
    job.preloaded(*mpi_used.launch(2 if flaw == "mpi" else 1), program, flaw)
    report, first_screen = report_of(job)
    place = at(WRAPPERS, marker, caller)
    finding = only(report["findings"], kind=kind)
    assert place.items() <= {**finding["caller"], "entry": None}.items()
    # A sleep too short to be seen leaves its wrapper with one known caller.
    assert flaw == "sleep" or place.items() <= finding.items()
    inside = line_of(WRAPPERS, wrapper)
    assert f"(wrappers.c:{inside}), called from {words(place)}" in first_screen
    sites = report[{"mpi": "mpi", "sleep": "blocked", "write": "io"}[flaw]]["sites"]
    (site,) = [site for site in sites if site["line"] == inside and site["time_s"] > 0.01]
    assert site["own_callers"][0]["line"] == finding["line"]
    if flaw == "mpi":
        assert annotated(job, place)["mpi_below_s"] == \
            pytest.approx(site["own_callers"][0]["time_s"])
        assert annotated(job, at(WRAPPERS, wrapper, wrapper))["mpi_below_s"] is None


def with_solver(job: Job, build: Builder, folder: str, stripped: bool) -> Path:
    """The library goes into that folder of the job's."""
    built = build(SOLVER, OPEN_MPI, "-shared", "-fPIC", "-fopenmp", name="libsolver.so")
    (job.folder / folder).mkdir(parents=True)
    library = shutil.copy(built, job.folder / folder)
    if stripped:
        job.run("strip", library)
    job.environment["LD_LIBRARY_PATH"] = str(job.folder / folder)
    return Path(build(USER, OPEN_MPI, f"-L{built.parent}", "-lsolver"))


def assert_found_in_stripped_library(job: Job, build: Builder, mode: str,
                                     *flaws: Tuple[str, str, str]) -> Row:
    program = with_solver(job, build, "apps/solver/1.2/lib", stripped=True)
    job.preloaded(*OPEN_MPI.launch(1), "--bind-to", "none", program, mode)
    report, _ = report_of(job)
    for kind, marker, entry in flaws:
        place = at(USER, marker, "main", entry)
        assert words(place) in only(report["findings"], kind=kind, **place)["text"]
    assert not re.findall(r".*libsolver\S*\+0x.*", shown(job, "report", "--all"))
    return report


def test_start_up_and_threads_in_a_stripped_library(job: Job, build: Builder) -> None:
    report = assert_found_in_stripped_library(
        job, build, "work", ("slow_startup", "load", "solver_load"),
        ("openmp_imbalance", "threads", "solver_for_each_thread"))
    cause = only(report["findings"], kind="openmp_imbalance")["cause"]
    assert {**at(USER, "kernel", "kernel"), "thread": 1}.items() <= cause.items()
    assert annotated(job, at(USER, "threads", "main"))["openmp_wait_s"] == \
        only(report["openmp"]["constructs"], kind="parallel")["wait_s"]
    # The static function that did the work lies beside exported ones, and takes no name of theirs.
    hottest = report["command"]["startup_functions"][0]
    assert (hottest["function"], hottest["under"]) == (None, "solver_load")


def test_files_and_sleep_in_a_stripped_library(job: Job, build: Builder) -> None:
    report = assert_found_in_stripped_library(job, build, "rest",
                                              ("file_io", "save", "solver_save"),
                                              ("blocked", "pause", "solver_pause"))
    assert annotated(job, at(USER, "save", "main"))["io_s"] == \
        pytest.approx(sum(only(report["io"]["sites"], name=name, before_init_s=0)["time_s"]
                          for name in ("open", "pwrite")))


@wide
@pytest.mark.parametrize("env", [None, CLANG], ids=["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_a_library_that_is_linked_statically(job: Job, build: Builder, env: Any, flag: str) -> None:
    library = build(SOLVER, OPEN_MPI, "-c", "-fopenmp", flag,
                    f"-fdebug-prefix-map={PROGRAMS}/libraries=/builder/solver", env=env,
                    name="solver.o")
    job.preloaded(*OPEN_MPI.launch(2), build(USER, OPEN_MPI, str(library), "-fopenmp", env=env),
                  "steps")
    report, first_screen = report_of(job)
    step = at(USER, "step", "main", "solver_step")
    assert step.items() <= only(waits(report), **step)["cause"].items()
    assert words(step) in first_screen


def test_the_user_says_whose_code_is_whose(job: Job, build: Builder) -> None:
    program = with_solver(job, build, "env/lib", stripped=False)
    (job.folder / "env/conda-meta").mkdir()
    step, sweep = at(USER, "step", "main", "solver_step"), at(SOLVER, "sweep", "sweep")

    def cause(*options: str) -> str:
        return words(waits(report_of(job, *options)[0])[0]["cause"])

    told = job.run(job.mpiprof, "run", "--own-code", " ./env/ ,\r\nnothing here",
                   *OPEN_MPI.launch(2), "--wdir", "/", program, "steps")
    assert '"nothing here" (--own-code) matches no code' in " ".join(told.stderr.split())
    assert cause() == words(sweep)
    assert cause("--own-code", "solver_user") == words(step)
    assert cause("--own-code", "LibSolver", "--own-code", "solver_user") == words(sweep)
    assert cause("--own-code", '"libsolver"\tsolver_user', "--library-code",
                 "libraries/solver.c") == words(step)
    assert "BURN(seconds)" in shown(job, "annotate")
    assert "BURN(seconds)" not in shown(job, "annotate", "--library-code", "solver")
    wrong = job.run(job.mpiprof, "report", "profile", "--format", "csv", MPIPROF_LIBRARY_CODE="sol")
    assert '"sol" (--library-code) matches no code' in wrong.stderr
    assert "libsolver.so" in wrong.stderr
