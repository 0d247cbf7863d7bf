"""Under `mpiprof run`, a program with neither MPI nor OpenMP is reported, and a script is not."""

import os
import signal
import sys

import pytest

from harness import OPEN_MPI, PROGRAMS, by_name, line_of, only

SERIAL = "plain/serial.c"
ONE_REPORT = ["profile.json", "profile.txt"]


@pytest.fixture
def serial(build):
    return build(SERIAL, "gcc")


def run(job, *command, files=ONE_REPORT, **options):
    assert job.run(job.mpiprof, "run", *command, **options).warnings == []
    assert (job.files(), job.state_files()) == (files, [])
    return job.report() if files else None


def sampled_s(job, source, marker):
    lines = job.report()["samples"]["lines"]
    return only(lines, file=str(PROGRAMS / source), line=line_of(source, marker))["self_s"]


@pytest.mark.parametrize("source, compiler, options", [
    ("sampling/split.c", "gcc", []), ("sampling/split.cc", "g++", ["--stacks"])])
def test_threads(job, build, source, compiler, options):
    report = run(job, *options, build(source, compiler, "-pthread"))
    assert report["job"]["end"] == "exit"
    assert sampled_s(job, source, "three") == pytest.approx(0.3, abs=0.06)
    assert sampled_s(job, source, "one") == pytest.approx(0.1, abs=0.04)


def test_calls_and_coverage(job, build):
    report = run(job, "--calls", build(SERIAL, "gcc", "-finstrument-functions"))
    assert only(report["calls"]["functions"], function="main")["calls"] == 1
    report = run(job, "--coverage", build(SERIAL, "gcc", "-O0", "--coverage"), "fork")
    assert only(report["coverage"]["lines"], file=str(PROGRAMS / SERIAL),
                line=line_of(SERIAL, "work"))["count"] > 500000


def test_only_the_last_image_of_a_process_is_reported(job, serial):
    report = run(job, "sh", "-c", 'exec "$@"', "sh", serial, "exec", "env", serial, "fork")
    assert report["job"]["command"] == f"{serial} fork"
    assert sampled_s(job, SERIAL, "work") == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("way, status", [("kill", -signal.SIGKILL), ("_exit", 0)])
def test_one_that_dies_is_reported(job, serial, way, status):
    assert run(job, serial, way, status=status)["job"]["end"] == "incomplete"
    assert sampled_s(job, SERIAL, "work") == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("before", [[], ["sh", "-c", '/bin/true; exec "$@"', "sh"]])
def test_a_child_that_is_only_forked_is_the_program_s_own(job, serial, before):
    assert run(job, *before, serial, "wrap")["job"]["command"] == f"{serial} wrap"


def test_a_program_that_runs_a_small_helper_is_no_script(job, serial):
    assert run(job, serial, "fork", "true")["job"]["command"] == f"{serial} fork true"


def test_a_program_whose_helper_does_most_of_the_work_is_no_wrapper(job):
    (job.folder / "data").write_bytes(os.urandom(2 << 20))
    report = run(job, "tar", "czf", "data.tgz", "data", files=["data", "data.tgz", *ONE_REPORT])
    assert only(report["io"]["files"], path=str(job.folder / "data"))["bytes_read"] == 2 << 20


def test_an_interpreter_that_only_starts_a_program_is_a_script(job, serial):
    (job.folder / "driver.py").write_text(f"import os; os.system('{serial}')")
    (line,) = job.run(job.mpiprof, "run", sys.executable, "-S", "driver.py").warnings
    assert "a script or a wrapper" in line


@pytest.mark.parametrize("wrapper", [["bash", "-c", '("$0"); true'], ["sh", "-c", '"$0"; true'],
                                     ["timeout", 100], [SERIAL, "wrap"]])
def test_a_script_or_wrapper_is_told_why_it_has_no_report(job, serial, wrapper):
    wrapper = [serial if word == SERIAL else word for word in wrapper]
    (line,) = job.run(job.mpiprof, "run", *wrapper, serial).stderr.splitlines()
    assert "a script or a wrapper" in line and "put `mpiprof run` directly before" in line
    assert job.files() == job.state_files() == []


@pytest.mark.parametrize("wrapper", [["bash", "-c", '("$0"); true'], ["timeout", 100]])
def test_a_script_inside_a_launcher_is_told_once(job, mpi, serial, wrapper):
    outcome = job.run(*mpi.launch(2), job.mpiprof, "run", *wrapper, serial)
    (line,) = outcome.warnings
    assert "a script or a wrapper" in line and job.files() == job.state_files() == []


def test_a_wrapper_is_told_nothing_if_there_is_a_report(job, build):
    run(job, "timeout", 100, build("openmp/minimal.c", "gcc", "-fopenmp"))


def test_launchers_get_no_report(job, serial):
    for driver in ["sh", "-c", '"$@"; true', "sh"], [serial, "exec"], [serial, "fork"]:
        (line,) = job.run(job.mpiprof, "run", *driver, *OPEN_MPI.launch(2), serial).warnings
        assert "loaded the profiler, but none started MPI or OpenMP" in line
        assert job.files() == job.state_files() == []


def test_a_driver_gives_way_to_the_job_under_it(job, build, mpi, serial):
    report = run(job, serial, "fork", *mpi.launch(2), build("mpi/ring.c", mpi))
    assert by_name(report, "calls")["Barrier"] == 2


def test_a_driver_gives_way_to_an_openmp_program(job, build, serial):
    program = build("openmp/minimal.c", "gcc", "-fopenmp")
    assert run(job, serial, "fork", program)["job"]["command"] == str(program)


def test_a_child_that_is_forked_before_mpi_starts_afresh(job):
    report = run(job, "/usr/bin/python3", PROGRAMS / "plain/forks.py")
    assert (report["job"]["end"], by_name(report, "calls")["Barrier"]) == ("finalize", 1)
    assert only(report["threads"], rank=0)["cpu_s"] > 0
    assert sum(row["self_s"] for row in report["samples"]["functions"]) > 0.01


def test_inside_a_launcher(job, mpi, serial):
    job.run(*mpi.launch(2), job.mpiprof, "run", serial)
    assert (len(job.files()), job.state_files()) == (4, [])
    job.run(*mpi.launch(1), job.mpiprof, "run", "sh", "-c", "true")
    assert [path.suffix for path in job.state_files()] == [".run"]
    job.run(job.mpiprof, "clean")
    assert job.state_files() == []


def test_bad_paths_are_named_at_the_start(job, serial):
    outcome = job.run(job.mpiprof, "run", "-o", "/proc/none/out", "--state-dir", "/proc/none",
                      serial)
    state, output = outcome.warnings
    assert "held in memory" in state and "the report will be in" in output
    assert job.files() == ["out.json", "out.txt"]


def test_the_profilers_own_sleep_as_it_starts_is_not_the_programs(job, build):
    slow = build("tools/slow_uname.c", "gcc", "-shared", "-fPIC")
    outcome = job.run(build("findings/openmp.c", "gcc", "-fopenmp"), "uneven_loop", "fixed", 1,
                      LD_PRELOAD=f"{slow} {job.libmpiprof}", OMP_NUM_THREADS=1)
    assert outcome.elapsed_s > 0.5 and job.report()["job"]["blocked_s"] < 0.25
