"""`mpiprof annotate`: figures beside lines, and sources and binaries that are not what ran."""

import json
import os
import re
import shutil
import time

import pytest

from harness import OPEN_MPI, PROGRAMS, SOURCE_ROOT, Job, line_of, only

SOLVER = "annotate/solver.c"
TEXT = (PROGRAMS / SOLVER).read_bytes()


def compile_here(job, *flags):
    job.run(OPEN_MPI.tool("mpicc"), "-g", "-fopenmp", "-D_GNU_SOURCE", f"-I{SOURCE_ROOT}",
            "src/solver.c", "-o", "solver", *flags)


def prepare(job, *flags, text=TEXT):
    (job.folder / "src").mkdir()
    (job.folder / "src/solver.c").write_bytes(text)
    compile_here(job, *flags)


def annotate(job, *arguments, **options):
    return job.run(job.mpiprof, "annotate", "profile", *arguments, **options)


def solver_of(job, *arguments):
    files = json.loads(annotate(job, *arguments, "--format", "json").stdout)["files"]
    return only(files, file=str(job.folder / "src/solver.c"))


def at(file, marker):
    return only(file["lines"], line=line_of(SOLVER, marker))


def words(outcome):
    return " ".join(outcome.stdout.split())


@pytest.fixture(scope="module")
def finished(prefix, tmp_path_factory):
    job = Job(prefix, tmp_path_factory.mktemp("annotate"))
    prepare(job, "-O0", "--coverage")
    job.profile(*OPEN_MPI.launch(2), "./solver", MPIPROF_COVERAGE=1, MPIPROF_TIMING="exact")
    shutil.copytree(job.folder, job.folder.parent / "kept")
    return job


@pytest.fixture
def ran(finished):
    """The job's folder as the run left it."""
    shutil.rmtree(finished.folder)
    shutil.copytree(finished.folder.parent / "kept", finished.folder)
    return finished


def test_each_kind_of_figure_stands_beside_its_line(ran):
    file, report = solver_of(ran), ran.report()
    assert file["state"] == "current" and file["text"] == TEXT.decode().splitlines()
    assert at(file, "hot")["self_s"] == pytest.approx(0.3, rel=0.3)
    assert at(file, "memcpy")["self_s"] == pytest.approx(0.1, rel=0.4)
    assert at(file, "caller")["total_s"] == only(report["samples"]["functions"],
                                                 function="relax")["total_s"]
    barrier = only(report["mpi"]["sites"], name="MPI_Barrier")
    assert [at(file, "mpi")[name] for name in ("mpi_calls", "count", "mpi_s")] == \
        [15, 15, barrier["time_s"]]
    assert at(file, "region")["openmp_wait_s"] == \
        only(report["openmp"]["constructs"], kind="parallel")["wait_s"]
    assert (at(file, "never")["count"], at(file, "never")["self_s"]) == (0, None)

    shown = annotate(ran, "src/solver.c").stdout
    assert re.search(r"Share +Time +Samples +Total +MPI .*MPI calls +OpenMP wait +Blocked +Count",
                     shown)
    assert re.search(rf" 15 +15 +{line_of(SOLVER, 'mpi')} \| +MPI_Barrier", shown)
    assert re.findall(r"\d \| ?(.*)", shown) == file["text"]
    assert "Warning" not in shown and "binary" not in shown


def test_the_wait_for_a_late_rank(job, build):
    source = "symbols/many_sites.c"
    site = only(job.profile(*OPEN_MPI.launch(2), build(source, OPEN_MPI))["mpi"]["sites"],
                line=line_of(source, "late"))
    files = json.loads(annotate(job, "many_sites.c", "--format", "json").stdout)["files"]
    assert only(files[0]["lines"], line=site["line"])["mpi_wait_s"] == site["wait_s"] > 0
    assert re.search(rf"~[\d.]+ m?s +\d+ +{site['line']} \|", annotate(job).stdout)


def test_no_sampled_time_is_lost_or_counted_twice(ran):
    everything = json.loads(annotate(ran, "--format", "JSON ").stdout)
    parts = [*everything["files"], everything["without_line"]]
    assert sum(part["samples"] or 0 for part in parts) == \
        only(ran.report()["samples"]["states"], state="useful")["samples"]


def test_one_rank_and_one_thread(ran):
    line = at(solver_of(ran, "--rank", "1"), "mpi")
    assert (line["mpi_calls"], line["count"]) == (8, 8)
    assert at(solver_of(ran, "--thread", "0"), "mpi")["count"] is None


def test_files_that_were_not_named_are_cut(ran):
    assert "#include <omp.h>" not in annotate(ran).stdout
    for arguments in (["--all"], ["solver.c"], ["./src/../src/solver.c"]):
        assert "#include <omp.h>" in annotate(ran, *arguments).stdout


def test_a_missing_source_keeps_its_figures_and_can_be_found_elsewhere(ran):
    (ran.folder / "src").rename(ran.folder / "moved")
    assert "this source is missing (No such file or directory)" in words(annotate(ran))
    assert f"15 {line_of(SOLVER, 'mpi')} (in main)" in words(annotate(ran, "solver.c"))
    shutil.copy(ran.folder / "moved/solver.c", ran.folder / "renamed.c")
    for given in ("moved", "moved/solver.c", "renamed.c"):
        assert solver_of(ran, given)["state"] == "current"


@pytest.mark.parametrize("text, state", [
    (TEXT.replace(b"\n", b"\r\n"), "current"),
    (TEXT.replace(b"\n", b"\r"), "current"),
    (b"\xef\xbb\xbf" + TEXT.replace(b"    ", b"\t").replace(b";\n", b"; \n").rstrip(), "current"),
    (b"\n" + TEXT, "changed"),
    (TEXT.replace(b"7 + rank", b"8 + rank"), "changed"),
    (b"", "changed"),
    (TEXT.decode().encode("utf-16"), "missing"),
], ids=["crlf", "cr", "spacing", "shifted", "edited", "emptied", "utf-16"])
def test_only_a_real_edit_is_a_change(ran, text, state):
    (ran.folder / "src/solver.c").write_bytes(text)
    assert solver_of(ran)["state"] == state
    assert ("has changed since the run" in words(annotate(ran))) == (state == "changed")


def test_a_source_that_is_a_pipe_is_not_opened(ran):
    (ran.folder / "src/solver.c").unlink()
    os.mkfifo(ran.folder / "src/solver.c")
    assert solver_of(ran)["problem"] == "not a regular file"


def test_a_binary_that_was_rebuilt_or_removed(ran):
    compile_here(ran, "-O1")
    assert "solver has changed since the run" in words(annotate(ran))
    (ran.folder / "solver").unlink()
    assert "solver is missing" in words(annotate(ran))
    assert at(solver_of(ran), "mpi")["mpi_calls"] == 15


def test_refusals(ran):
    (ran.folder / "other.c").write_text("int other;\n")
    assert "no figures for any line in it" in annotate(ran, "other.c", status=1).stderr
    assert "names no such file" in annotate(ran, "olver.c", status=1).stderr
    assert "would destroy a source" in annotate(ran, "-o", "src/solver.c", status=2).stderr
    assert "would destroy the profile" in annotate(ran, "-o", "profile.json", status=2).stderr
    assert "valid formats" in annotate(ran, "--format", "csv", status=2).stderr
    assert (ran.folder / "src/solver.c").read_bytes() == TEXT


def test_an_edit_before_the_run_odd_bytes_and_no_build_id(job):
    odd = "/* größe \x1b[2J \u009b \u202e ".encode() + b"\xff */\n"
    prepare(job, "-O2", "-Wl,--build-id=none", text=TEXT + odd)
    os.utime(job.folder / "src/solver.c", (time.time() + 5,) * 2)
    job.profile("./solver")
    shown = annotate(job, "--all")
    assert "newer than the binary" in words(shown) and "has changed" not in words(shown)
    assert r"/* größe \x1b[2J \xc2\x9b \xe2\x80\xae \xff */" in shown.stdout
    compile_here(job, "-O1", "-Wl,--build-id=none")
    assert "solver has changed since the run" in words(annotate(job))


def test_a_program_with_no_lines(job):
    prepare(job, "-O2", "-g0")
    job.profile("./solver")
    assert "Build the program with -g" in annotate(job, status=1).stderr
