"""`mpiprof doctor`, on programs and installations whose faults are known."""

import re
import shutil

import pytest

from counting import count, need_papi, pretend_processor
from harness import MPICH, OPEN_MPI

PLAIN = "symbols/plain.c"
OPENMP = "openmp/minimal.c"


def doctor(job, *programs, status=0, **variables):
    text = job.run(job.mpiprof, "doctor", *programs, status=status, **variables).stdout
    assert re.fullmatch(r"([ -~]{0,100}\n)+", text)
    return " ".join(text.split())


def test_a_sound_installation(job):
    text = doctor(job)
    for runtime in ("Open MPI", "MPICH", "MPI-5's standard ABI", "LLVM's libomp", "GCC's libgomp"):
        assert f"Programs on {runtime} can be profiled" in text
    assert "ok State files" in text and job.files() == job.state_files() == []


@pytest.mark.parametrize("event, topic", [("page-faults", "Perf events"),
                                          ("instructions", "Hardware")])
def test_it_foretells_whether_an_event_can_be_sampled(job, build, event, topic):
    job.run(job.mpiprof, "run", "--sample-event", event, build(OPENMP, "gcc", "-fopenmp"))
    assert (f"ok {topic}" in doctor(job)) == (job.report()["samples"]["event"] == event)


@pytest.mark.parametrize("pretends", [False, True])
def test_it_foretells_whether_papi_can_count(job, build, pretends):
    need_papi(job)
    if pretends:
        pretend_processor(job, build)
    outcome, _ = count(job, "PAPI_L1_DCM", build(OPENMP, "gcc", "-fopenmp"))
    refused = "PAPI cannot count this processor's events"
    assert (refused in outcome.stderr) == (f"limit PAPI {refused}" in doctor(job))
    assert not pretends or "ok PAPI" in doctor(job)


@pytest.mark.parametrize("mpi_used, name", [(OPEN_MPI, "Open MPI"), (MPICH, "MPICH")])
def test_a_program_s_mpi(job, build, mpi_used, name):
    text = doctor(job, build("mpi/ring.c", mpi_used))
    assert re.findall(r"It uses ([^:]+):", text) == [name]
    assert "It links no runtime" in text and "It has debug information" in text


@pytest.mark.parametrize("compiler, name", [("gcc", "GCC's libgomp"), ("clang", "LLVM's libomp")])
def test_a_program_s_openmp_runtime(job, build, compiler, name):
    text = doctor(job, build(OPENMP, compiler, "-fopenmp"))
    assert re.findall(r"It uses ([^:]+):", text) == [name] and "threads 2" not in text


def test_debug_information_that_is_stripped_or_apart(job, build):
    program = "./a b$(c)"
    job.run("objcopy", "--only-keep-debug", build(PLAIN, "gcc"), "apart")
    job.run("objcopy", "--strip-debug", "--add-gnu-debuglink=apart", build(PLAIN, "gcc"), program)
    assert "It has debug information" in doctor(job, program)
    (job.folder / "apart").unlink()
    assert "Compile it with -g" in doctor(job, program)


def test_programs_that_cannot_be_profiled(job, build):
    assert "statically linked" in doctor(job, build(PLAIN, "gcc", "-static"), status=1)
    assert "runtime is linked statically" in doctor(
        job, build(OPENMP, "gcc", "-fopenmp", "-l:libgomp.a"), status=1)
    assert "put ./ before it" in doctor(job, "nowhere", status=1)
    assert "is a folder" in doctor(job, ".", status=1)
    library = build("tools/foreign_mpi.c", "gcc", "-shared", "-fPIC", "-DWITH_TWINS",
                    name="libforeign.so")
    program = build("tools/foreign_user.c", "gcc", f"-L{library.parent}", "-lforeign")
    assert "libforeign.so was not found" in doctor(job, program, status=1)
    assert "not of the Open MPI or the MPICH family" in doctor(job, program, status=1,
                                                               LD_LIBRARY_PATH=library.parent)


def test_the_environment(job):
    assert "Unset it" in doctor(job, status=1, OMP_TOOL="disabled")
    assert "Set MPIPROF_STATE_DIR" in doctor(job, MPIPROF_STATE_DIR="/dev/null/states")
    assert "MPIPROF_OUTPUT cannot be written" in doctor(job, MPIPROF_OUTPUT="nowhere/%e")
    assert "Reports" not in doctor(job, MPIPROF_OUTPUT=None) and job.files() == []
    assert "give --gcov" in doctor(job, MPIPROF_GCOV="/dev/null/gcov")
    assert "MPIPROF_TIMING" in job.run(job.mpiprof, "doctor", MPIPROF_TIMING="soon").stderr


def test_an_installation_with_parts_missing(job, build, prefix):
    moved = job.folder / "moved"
    shutil.copytree(prefix, moved, symlinks=True)
    job.mpiprof = moved / "bin/mpiprof"
    job.environment["LD_LIBRARY_PATH"] = moved / "lib"
    (moved / "lib/mpiprof/mpi-mpich.so").unlink()
    assert "limit MPI Support for MPICH is left out" in doctor(job)
    assert "FAULT MPI It uses MPICH" in doctor(job, build("mpi/ring.c", MPICH), status=1)
    (moved / "lib/mpiprof/papi.so").unlink(missing_ok=True)
    assert "limit PAPI PAPI cannot be used" in doctor(job)
    (moved / "lib/mpiprof/report.so").write_text("damaged")
    (moved / "lib/libmpiprof-heap.so").unlink()
    for part in ("report.so", "libmpiprof-heap.so"):
        assert f"{part} cannot be loaded" in doctor(job, status=1)
