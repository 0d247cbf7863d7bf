"""The call stacks of jobs that hang, from `mpiprof status` and in their reports."""

import csv
import io
import os
import re
import signal

import pytest

from background import flowed, started, status_with
from harness import OPEN_MPI, PROGRAMS, line_of, only, output_of

STUCK = "rescue/stuck.c"
LOCKS = "rescue/crossed_locks.c"
ABORTS = "rescue/aborts.cc"
PETSC = "libraries/hung_norm.c"
SCRIPT = "rescue/stuck.py"
FORTRAN = "rescue/stuck.f90"
TIME = r"for [\d.]+ \w+( to [\d.]+ \w+)?"


def call(function, marker, source=STUCK):
    return rf"{function} \({source.partition('/')[2]}:{line_of(source, marker)}\)"


def functions(row):
    return [frame["function"] for frame in row["stack"]]


def killed(job):
    """The report of the job, once its processes have died without warning."""
    for path in job.state_files():
        os.kill(int(path.name.partition("-")[0]), signal.SIGKILL)
    status_with(job, "died after")
    job.run(job.mpiprof, "recover")
    return job.report()


HALO = f"{call('exchange_halo', 'halo')} > {call('comm_recv', 'receive')}, inside MPI_Recv"
MIGRATE = f"{call('migrate_particles', 'migrate')} > {call('comm_recv', 'receive')}, inside"
LOCK = rf"{call('write_log', 'log')} > {call('lock_twice', 'lock')}, asleep \(lock or condition\)"


def test_each_way_to_be_stuck(job, build, mpi):
    with started(job, *mpi.launch(6), job.mpiprof, "run", build(STUCK, mpi), "lhmnnf"):
        status_with(
            job, rf"rank 0: main \S+ > {LOCK}", rf"rank 1: {call('main', 'main-halo')} > {HALO}",
            rf"rank 2: main \S+ > {MIGRATE}", r"ranks 3-4: main \S+ > newton \S+, running",
            rf"rank 5: main \S+ > {call('finish', 'finalize')}, inside MPI_Finalize",
            rf"rank 1: inside MPI_Recv {TIME}, in {call('comm_recv', 'receive')}, "
            rf"called from {call('exchange_halo', 'halo')}",
            rf"rank 2 waits for rank 0, in {call('migrate_particles', 'migrate')}")
        report = killed(job)
    ranks = report["ranks"]
    assert [functions(rank) for rank in ranks] == [
        ["lock_twice", "write_log", "main"], ["comm_recv", "exchange_halo", "main"],
        ["comm_recv", "migrate_particles", "main"], ["newton", "main"], ["newton", "main"],
        ["finish", "main"]]
    assert [frame["line"] for frame in ranks[1]["stack"]] == [
        line_of(STUCK, marker) for marker in ("receive", "halo", "main-halo")]
    assert ranks[1]["stack"][0]["file"].endswith(STUCK)
    seen = [rank["last_seen"] for rank in ranks]
    assert [(each["activity"], each["detail"], each["whole"]) for each in seen] == [
        ("blocked", "lock", True), ("mpi", "MPI_Recv", True), ("mpi", "MPI_Recv", True),
        ("compute", None, True), ("compute", None, True), ("mpi", "MPI_Finalize", True)]
    assert (seen[1]["age_s"], seen[1]["old"]) == (0, False)
    assert only(report["stack_groups"], group=seen[4]["group"], rank=3)["threads"] == 2

    assert re.search(LOCK, flowed(job.text()))
    one = job.run(job.mpiprof, "report", "profile.json", "--rank", "1").stdout
    assert re.search(HALO, flowed(one)) and "inside MPI_Finalize" not in one
    sheet = job.run(job.mpiprof, "report", "profile.json", "--format", "csv").stdout
    assert [row["function"] for row in csv.DictReader(io.StringIO(sheet))
            if (row["kind"], row["rank"]) == ("stack_frame", "2")] == functions(ranks[2])
    page = job.run(job.mpiprof, "report", "profile.json", "--format", "html").stdout
    assert "migrate_particles" in page.partition("Call stacks")[2]


def test_without_samples_no_stack_is_made_up(job, build, mpi):
    with started(job, *mpi.launch(4), job.mpiprof, "run", "--sample-rate", "0", build(STUCK, mpi),
                 "lhnp"):
        status_with(job, LOCK, HALO, "rank 2: not seen ", "rank 3: not seen, as the profile is",
                    "With no samples")
        ranks = killed(job)["ranks"]
    assert [functions(rank)[1:] for rank in ranks] == [
        ["write_log", "main"], ["exchange_halo", "main"], [], []]


def test_a_rank_that_never_starts_mpi(job, build, mpi):
    with started(job, *mpi.launch(2), job.mpiprof, "run", build(STUCK, mpi), "hb"):
        status_with(job, rf"rank 0: main \S+ > {call('start', 'init')}, inside MPI_Init",
                    rf"rank 1: main \S+ > {call('await_launch', 'sleep')}, asleep ?(?!,)")


@pytest.mark.parametrize("policy", ["passive", pytest.param("active", marks=pytest.mark.wide)])
def test_threads_that_deadlock(job, build, omp, policy):
    program = build(LOCKS, omp.compiler, "-fopenmp")
    with started(job, program, LD_PRELOAD=job.libompprof,
                 **{**omp.variables, "OMP_WAIT_POLICY": policy}):
        status_with(job, r"threads 0-3: main \(crossed_locks.c:\d+\) thread",
                    rf"thread 0: [^,]*{call('deposit', 'deposit', LOCKS)}, waiting in OpenMP",
                    rf"thread \d: [^,]*{call('withdraw', 'withdraw', LOCKS)}, waiting in OpenMP",
                    r"threads \d(-|, )\d: [^>]*crossed_locks.c:\d+\), waiting in OpenMP")
        report = killed(job)
    assert functions(report["ranks"][0])[0] == "deposit"
    assert sorted(group["threads"] for group in report["stack_groups"]) == [1, 1, 2]


@pytest.mark.parametrize("way, function", [("assert", "check_input"), ("throw", "read_input")])
def test_the_line_that_aborts(job, build, way, function):
    outcome = job.run(job.mpiprof, "run", build(ABORTS, "g++"), way, status=None)
    assert outcome.status in (-signal.SIGABRT, 128 + signal.SIGABRT)
    assert {"assert": "Assertion", "throw": "no input"}[way] in outcome.stderr
    assert re.search(rf"thread 0: main \S+ > {call(function, way, ABORTS)}[^:]*, aborted",
                     flowed(job.text()))


@pytest.mark.parametrize("rate", [250, pytest.param(0, marks=pytest.mark.wide)])
def test_fortran(job, build, mpi, rate):
    receive = call(r"\S*receive_from", "receive", FORTRAN)
    with started(job, *mpi.launch(2), job.mpiprof, "run", build(FORTRAN, mpi, "-fno-inline"),
                 MPIPROF_SAMPLE_RATE=rate):
        shown = status_with(job, *(rf"{call(name, name, FORTRAN)} > {receive}, inside MPI_Recv"
                                   for name in ("halo", "migrate")))
    assert "rank 0: stuck (stuck.f90:" in shown and "main (" not in shown


def test_a_library_is_folded_into_the_call_of_it(job, build):
    flags = output_of("pkg-config", "--cflags", "--libs", "petsc").split()
    program = build(PETSC, OPEN_MPI, *flags)
    residual = call("residual", "norm", PETSC)
    with started(job, job.mpiprof, "run", *OPEN_MPI.launch(2), program):
        shown = status_with(
            job, rf"rank 0: inside MPI_Allreduce {TIME}, in VecNorm, called from {residual}",
            rf"{residual} > VecNorm > \.\.\., inside MPI_Allreduce", "PetscSleep, asleep(?!,)",
            f"rank 0 waits for rank 1, in {residual}")
        assert "+0x" not in shown.partition("Call stacks")[2]
        assert "VecNorm > ..." not in job.run(job.mpiprof, "status", "--all").stdout


def test_python(job):
    with started(job, *OPEN_MPI.launch(3), job.mpiprof, "run", "/usr/bin/python3",
                 PROGRAMS / SCRIPT):
        status_with(job, rf"rank 0: [^,]*{call('halo', 'halo', SCRIPT)} > "
                    rf"{call('receive', 'receive', SCRIPT)}, inside MPI_Mprobe",
                    r"rank 1: [^,]*spin \S+, running",
                    rf"rank 2: [^,]*{call('nap', 'nap', SCRIPT)}, asleep")
        waiting = killed(job)["ranks"][0]
    assert functions(waiting)[:2] == ["receive", "halo"]


@pytest.mark.wide
def test_a_program_with_no_debug_information(job, build, mpi):
    with started(job, *mpi.launch(4), job.mpiprof, "run", build(STUCK, mpi, "-g0"), "nnhh"):
        status_with(job, "ranks 0-3: main ranks 0-1: newton, running",
                    "ranks 2-3: exchange_halo > comm_recv, inside MPI_Recv")
