"""Exact calls of code built with -finstrument-functions, and programs built with -pg."""

import re
from collections import Counter
from typing import Any, Dict, Optional, Tuple

import pytest

from harness import OPEN_MPI, PROGRAMS, Builder, Job, Mpi, Outcome, line_of, only

CALLS = "counts/calls.c"
INSTRUMENT = "-finstrument-functions"
ARCS = {(None, "main"): 1, ("main", "arcs"): 1, ("arcs", "inlined"): 1000,
        ("inlined", "leaf"): 1000, ("arcs", "leaf"): 7, ("arcs", "fibonacci"): 1,
        ("fibonacci", "fibonacci"): 1972}


class Run:
    """The calls in a report, and the sums of what the program printed as `name number`."""

    def __init__(self, job: Job, outcome: Outcome) -> None:
        assert outcome.warnings == [] and job.state_files() == []
        self.report = job.report()
        self.source = only(self.report["sources"], name="calls")
        self.printed = printed_by(outcome)

    def function(self, name: str) -> Any:
        return only(self.report["calls"]["functions"], function=name)

    @property
    def arcs(self) -> Dict[Tuple[Optional[str], str], int]:
        return {(arc["caller"] and arc["caller"]["function"], arc["callee"]["function"]):
                arc["calls"] for arc in self.report["calls"]["arcs"]}


def printed_by(outcome: Outcome) -> Counter:
    sums: Counter = Counter()
    for name, number in map(str.split, outcome.stdout.splitlines()):
        sums[name] += float(number)
    return sums


def counted(job: Job, *command: Any, **options: Any) -> Run:
    return Run(job, job.run(job.mpiprof, "run", "--calls", "--", *command, **options))


@pytest.fixture(params=["gcc -O2", "gcc -O0", "clang -O2"])
def program(request: Any, build: Builder) -> Any:
    return build(CALLS, *request.param.split(), INSTRUMENT, "-pthread")


def test_counts_and_arcs(job: Job, program: Any) -> None:
    run = counted(job, program, "arcs")
    assert run.arcs == ARCS
    assert run.source["status"] == "measured"
    leaf = run.function("leaf")
    assert leaf["calls"] == 1007 and leaf["line"] - line_of(CALLS, "leaf") in (0, 1)
    assert re.search(r"^fibonacci +calls.c:\d+ +1,973 ", job.text(), re.MULTILINE)
    assert re.search(r"^inlined +leaf +1,000 ", job.text(), re.MULTILINE)


def test_times_count_recursion_once(job: Job, program: Any) -> None:
    run = counted(job, program, "times")
    recurse, inner = run.function("recurse"), run.function("inner")
    assert recurse["self_s"] >= 0.999 * run.printed["recurse"]
    assert inner["self_s"] == inner["total_s"] >= 0.999 * run.printed["inner"]
    assert recurse["total_s"] == pytest.approx(recurse["self_s"] + inner["self_s"], abs=1e-6)
    assert recurse["total_s"] == pytest.approx(sum(run.printed.values()), abs=0.05)
    assert run.function("main")["total_s"] == pytest.approx(
        sum(row["self_s"] for row in run.report["calls"]["functions"]), abs=1e-6)


def test_deep_recursion(job: Job, program: Any) -> None:
    assert counted(job, program, "deep").arcs["descend", "descend"] == 49999


def test_calls_that_exit_leaves_open_have_their_time(job: Job, program: Any) -> None:
    run = counted(job, program, "exits", status=3)
    assert run.function("main")["total_s"] >= run.function("exits")["total_s"] >= \
        run.function("leave")["self_s"] >= 0.999 * run.printed["leave"]


def test_longjmp(job: Job, program: Any) -> None:
    run = counted(job, program, "jumps")
    assert run.arcs == {
        (None, "main"): 1, ("main", "jumps"): 1, ("jumps", "jump"): 200, ("jump", "jump"): 200,
        ("jumps", "large_frame"): 100, ("jumps", "leaf"): 100, ("jumps", "first_choice"): 50,
        ("jumps", "second_choice"): 50}
    assert run.function("jumps")["self_s"] >= 0.999 * run.printed["jumps"]


def test_short_lived_threads_and_pthread_exit(job: Job, program: Any) -> None:
    assert counted(job, program, "threads").arcs == {
        (None, "main"): 1, ("main", "threads"): 1, (None, "worker"): 200,
        ("worker", "leaf"): 200000, ("worker", "quit_thread"): 100}


def test_a_forked_child_adds_nothing(job: Job, program: Any) -> None:
    assert counted(job, program, "forks").arcs == {
        (None, "main"): 1, ("main", "forks"): 1, ("forks", "leaf"): 2}
    assert job.files() == ["profile.json", "profile.txt"]


def test_calls_that_a_signal_handler_loses_are_owned_up_to(job: Job, program: Any) -> None:
    run = counted(job, program, "signals")
    assert run.function("leaf")["calls"] == run.printed["leaf"]
    handled = sum(calls for (_, callee), calls in run.arcs.items() if callee == "handler")
    assert handled < run.printed["handler"]
    assert run.source["status"] == "truncated" and "signal handler" in run.source["reason"]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_exceptions(job: Job, build: Builder, compiler: str) -> None:
    arcs = counted(job, build("counts/throwing.cc", compiler, INSTRUMENT)).arcs
    short = {tuple(name and re.search(r"(\w+(<\w+>)?)(\(.*)?$", name)[1] for name in ends): calls
             for ends, calls in arcs.items()}
    assert short == {(None, "main"): 1, ("main", "attempt"): 100, ("attempt", "fail"): 100,
                     ("fail", "fail"): 200, ("attempt", "add<int>"): 100,
                     ("main", "add<double>"): 1}


def test_fortran_with_openmp(job: Job, build: Builder) -> None:
    run = counted(job, build("counts/steps.f90", "gfortran", "-fopenmp", INSTRUMENT))
    assert run.function("stepping::step")["calls"] == 3000
    assert run.arcs["stepping::step", "stepping::weigh"] == 3000
    assert run.arcs[None, "stepping::step"] == 2000


def test_mpi_with_openmp(job: Job, build: Builder, mpi: Mpi) -> None:
    run = counted(job, *mpi.launch(2), build("counts/hybrid.c", mpi, "-fopenmp", INSTRUMENT))
    step = run.function("step")
    assert step["calls"] == 300001
    assert step["calls_over_ranks"] == {"min": 100000, "min_rank": 0, "mean": 150000.5,
                                        "max": 200001, "max_rank": 1}
    assert run.function("main")["total_s"] >= sum(rank["wall_s"] for rank in run.report["ranks"])


def test_the_variable_alone_and_both_front_libraries(job: Job, build: Builder) -> None:
    program = build(CALLS, "gcc", "-O2", INSTRUMENT, "-pthread")
    outcome = job.run(program, "arcs", LD_PRELOAD=f"{job.libompprof}:{job.libmpiprof}",
                      mpiprof_calls=" Yes\r")
    assert Run(job, outcome).arcs == ARCS


def test_without_the_setting_nothing_starts(job: Job, build: Builder) -> None:
    job.preloaded(build(CALLS, "gcc", "-O2", INSTRUMENT, "-pthread"), "arcs")
    assert job.files() == [] and job.state_files() == []


def test_an_instrumented_allocator(job: Job, build: Builder) -> None:
    program = build(CALLS, "gcc", INSTRUMENT, PROGRAMS / "counts/allocator.c")
    assert counted(job, program, "threads").arcs["worker", "leaf"] == 200000


@pytest.mark.parametrize("setting", ["on", "off"])
def test_another_librarys_hooks_see_every_call(job: Job, build: Builder, setting: str) -> None:
    library = build("counts/own_hooks.c", "gcc", "-shared", "-fPIC", name="libhooks.so")
    outcome = job.preloaded(build(CALLS, "gcc", INSTRUMENT, library), "arcs", MPIPROF_CALLS=setting)
    assert printed_by(outcome) == {"entries": sum(ARCS.values()), "exits": sum(ARCS.values())}
    assert setting == "off" or Run(job, outcome).arcs == ARCS


@pytest.mark.parametrize("flags", [(), (INSTRUMENT, PROGRAMS / "counts/own_hooks.c")],
                         ids=["uninstrumented", "own-hooks"])
def test_says_when_nothing_was_counted(job: Job, build: Builder, flags: Tuple) -> None:
    outcome = job.preloaded(build("counts/lines.c", "gcc", "-fopenmp", *flags), MPIPROF_CALLS="1")
    assert "calls unavailable: no code that was built with -finstrument-functions" in outcome.stderr
    assert job.report()["calls"] is None
    assert bool(printed_by(outcome)["entries"]) == bool(flags)


def test_each_rank_of_a_pg_build_writes_its_own_file(job: Job, build: Builder, mpi: Mpi) -> None:
    program = build("counts/hybrid.c", mpi, "-pg", "-O0")
    job.run(job.mpiprof, "run", "--", *mpi.launch(2), program)
    files = [name for name in job.files() if name.startswith("gmon")]
    assert [name.rpartition(".")[0] for name in files] == ["gmon.out.rank0", "gmon.out.rank1"]
    flat_profiles = [job.run("gprof", "-b", "-p", program, name).stdout for name in files]
    assert [re.search(r" (\d+) +\S+ +\S+ +step$", text, re.MULTILINE)[1]
            for text in flat_profiles] == ["100000", "200001"]


def test_the_users_own_gmon_prefix_stays(job: Job, build: Builder) -> None:
    program = build("counts/hybrid.c", OPEN_MPI, "-pg", "-O0")
    job.preloaded(*OPEN_MPI.launch(2), program, GMON_OUT_PREFIX="mine")
    assert [name.partition(".")[0] for name in job.files()] == ["mine"] * 2 + ["profile"] * 2
