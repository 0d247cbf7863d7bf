"""Samples land on the lines where the time was planted, on every kind of thread."""

import re
import shutil
from collections import Counter

import pytest

from harness import OPEN_MPI, line_of, only
from user_api import linked_with

STACKS = "sampling/stacks.c"
RANKS = "sampling/ranks.c"
MELT = "/usr/share/lammps/examples/melt/in.melt"


def planted(seconds):
    return pytest.approx(seconds, rel=0.2)


def seconds_at(samples, source, marker):
    return sum(row["self_s"] for row in samples["lines"]
               if row["line"] == line_of(source, marker) and row["file"].endswith(source))


def paths_to(samples, function):
    """The total time of each node of a function, by the functions on the way to it."""
    def path(node):
        above = () if node["parent"] is None else path(samples["tree"][node["parent"]])
        return (*above, node["function"])
    return {path(node): node["total_s"] for node in samples["tree"] if node["function"] == function}


def stacks_case(job, build, case, *command, **variables):
    return job.profile(*command, build(STACKS, "gcc", "-fopenmp"), case, **variables)["samples"]


@pytest.fixture
def perf_events(job):
    if not shutil.which("perf") or job.run("perf", "stat", "-e", "cpu-clock:u", "true",
                                           status=None).status != 0:
        pytest.skip("perf is not installed, or this kernel refuses perf events")


@pytest.mark.parametrize("source, compiler, flag", [
    ("split.c", "gcc", "-pthread"), ("split.cc", "g++", "-pthread"),
    ("split.f90", "gfortran", "-fopenmp")])
def test_a_workers_split_between_two_lines(job, build, source, compiler, flag):
    source = f"sampling/{source}"
    assert job.run(job.mpiprof, "run", build(source, compiler, flag),
                   OMP_WAIT_POLICY="active").warnings == []
    report = job.report()
    samples = report["samples"]
    three, one = (seconds_at(samples, source, marker) for marker in ("three", "one"))
    assert three / (three + one) == pytest.approx(0.75, abs=0.05)
    assert three + one == planted(0.4)
    hottest = samples["lines"][0]
    assert hottest["function"].endswith("work")
    assert [part["thread"] for part in hottest["threads"]] == [1]
    # The main thread sleeps or spins, and a helper that only sleeps gets no row.
    assert only(samples["states"], state="useful")["self_s"] == planted(0.4)
    assert len(report["threads"]) == 2


def test_spinning_in_mpi_is_waiting(job, build, mpi):
    report = job.profile(*mpi.launch(2), build(RANKS, mpi, "-pthread"), MPIPROF_STACKS=1,
                         OMPI_MCA_mpi_yield_when_idle=0)
    samples = report["samples"]
    compute = only(samples["functions"], function="compute")
    assert compute["self_s"] == planted(0.4)
    assert [part["rank"] for part in compute["ranks"]] == [1]
    assert seconds_at(samples, RANKS, "older") == planted(0.2)
    assert seconds_at(samples, RANKS, "before_init") == 0
    assert only(samples["states"], state="mpi")["self_s"] > 0.05
    assert sum(row["samples"] for row in samples["functions"]
               if re.search("libmpi|libopen-|mca_|libuc", row["module"] or "")) <= 2
    assert paths_to(samples, "[MPI_Barrier]").keys() == {("main", "[MPI_Barrier]")}
    callers = {row["stack"][0]["function"]: row["calls"] for row in report["mpi"]["callers"]
               if row["line"] == line_of(RANKS, "reduce")}
    assert callers == {"often": 60, "seldom": 20}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_stacks_without_frame_pointers(job, build, compiler):
    program = build(STACKS, compiler, "-fopenmp", "-fomit-frame-pointer")
    samples = job.profile(program, "frames")["samples"]
    paths = paths_to(samples, "leaf")
    assert paths.pop(("main", "with_large_frame", "leaf")) == planted(0.2)
    assert paths.pop(("main", "realigned", "leaf")) == planted(0.1)
    assert paths.pop(("main", "recurse", "leaf")) == planted(0.1)
    (through_signal, seconds), = paths.items()
    assert through_signal[:2] + through_signal[-2:] == ("main", "signal_self", "on_signal", "leaf")
    assert seconds == planted(0.1)
    assert only(samples["functions"], function="recurse")["total_s"] == planted(0.1)


def test_a_stack_past_the_limit_keeps_its_inner_frames(job, build):
    samples = stacks_case(job, build, "deep")
    assert paths_to(samples, "leaf") == {(None, "recurse", "leaf"): planted(0.1)}


def test_recursion_makes_few_stacks(job, build):
    samples = stacks_case(job, build, "branches", MPIPROF_SAMPLE_RATE=1000)
    assert paths_to(samples, "leaf") == {("main", "take_new_paths", "branch", "leaf"): planted(0.3)}
    assert len(job.saved()["stacks"]) < 300


def test_more_stacks_than_a_thread_keeps_lose_only_their_inner_callers(job, build):
    samples = stacks_case(job, build, "paths", MPIPROF_SAMPLE_RATE=2000)
    assert only(job.report()["sources"], name="samples")["status"] == "measured"
    assert only(samples["functions"], function="leaf")["self_s"] == planted(0.8)
    assert only(samples["functions"], function="upper")["total_s"] == planted(0.8)
    assert {path[-2] for path in paths_to(samples, "leaf")} == {"loweriea", None}
    assert 16384 < len(job.saved()["stacks"]) < 16384 + 2 * 2000


def test_a_workers_stack_hangs_under_the_code_that_opened_the_region(omp):
    program = omp.build(STACKS, omp.compiler, "-fopenmp")
    variables = {**omp.variables, "OMP_WAIT_POLICY": "active"}
    samples = omp.job.profile(program, "regions", **variables)["samples"]
    assert paths_to(samples, "leaf") == {("main", "early", "solve", "leaf"): planted(0.3),
                                         ("main", "late", "solve", "leaf"): planted(0.1)}
    assert only(samples["states"], state="useful")["self_s"] == planted(0.4)
    region = only(samples["regions"], line=line_of(STACKS, "region"))
    assert region["lines"][0]["line"] == line_of(STACKS, "leaf")


def test_time_in_a_library_names_the_programs_line(job, build):
    hottest = stacks_case(job, build, "library")["library_calls"][0]
    assert hottest["module"].startswith("libc.so")
    assert hottest["caller"]["line"] == line_of(STACKS, "copy")


def test_a_body_that_ends_in_a_library_is_the_programs_work(omp):
    program = omp.build(STACKS, omp.compiler, "-fopenmp")
    samples = omp.job.profile(program, "jumps", **omp.variables)["samples"]
    assert samples["functions"][0]["module"].startswith("libc.so")
    assert only(samples["states"], state="useful")["self_s"] == planted(0.3)


def test_what_libgomp_allocates_for_tasks_is_not_the_programs_work(job, build):
    samples = stacks_case(job, build, "tasks")
    assert sum(row["samples"] for row in samples["functions"]
               if (row["module"] or "").startswith("libc.so")) <= 2


def test_watching_libgomps_clock_is_the_programs_work(job, build):
    seconds = {row["state"]: row["self_s"] for row in stacks_case(job, build, "clock")["states"]}
    assert seconds["useful"] > seconds["openmp_overhead"]


@pytest.mark.parametrize("rate", [50, 2000])
def test_the_rate_sets_the_count_and_not_the_time(job, build, perf_events, rate):
    samples = stacks_case(job, build, "plain", MPIPROF_SAMPLE_RATE=rate)
    leaf = only(samples["functions"], function="leaf")
    assert samples["period_s"] == 1 / rate
    assert (leaf["self_s"], leaf["samples"]) == (planted(0.2), planted(0.2 * rate))


def test_a_long_run_takes_fewer_samples_for_the_same_time(job, build):
    samples = stacks_case(job, build, "long")
    early, late = (only(samples["functions"], function=name)
                   for name in ("with_large_frame", "realigned"))
    assert (early["total_s"], late["total_s"]) == (planted(2), planted(1.5))
    leaf = only(samples["functions"], function="leaf")
    assert leaf["samples"] == pytest.approx(2 * 250 + 1.5 * 127, rel=0.12)
    assert samples["longest_period_s"] == pytest.approx(1 / 17)


def test_the_rate_falls_in_a_profile_that_is_often_stopped(job, build):
    program = build("sampling/stretches.c", "gcc", *linked_with(job, "mpiprof-dummy"))
    work = only(job.profile(program)["samples"]["functions"], function="work")
    assert work["total_s"] == pytest.approx(3.5, rel=0.07)
    assert work["samples"] < 1.1 * (2 * 250 + 1.5 * 127)


def test_a_rate_of_zero_is_off_and_not_zero(job, build):
    assert stacks_case(job, build, "plain", MPIPROF_SAMPLE_RATE=0) is None
    assert only(job.report()["sources"], name="samples")["status"] == "off"


def test_an_old_kernel_is_sampled_by_a_perf_event(job, build, perf_events):
    samples = stacks_case(job, build, "plain", "setarch", "--uname-2.6")
    assert samples["clock"] == "user"
    assert seconds_at(samples, STACKS, "leaf") == planted(0.2)


def test_page_faults_are_sampled_at_their_line(job, build, perf_events):
    samples = stacks_case(job, build, "pages", MPIPROF_SAMPLE_EVENT=" Page-Faults ",
                          MPIPROF_SAMPLE_PERIOD=100)
    assert sum(row["events"] for row in samples["lines"]
               if row["line"] == line_of(STACKS, "touch")) == pytest.approx(20000, rel=0.02)
    assert "page-faults" in job.text()


def test_a_hardware_event_is_sampled_or_said_to_be_missing(job, build, perf_events):
    outcome = job.preloaded(build(STACKS, "gcc", "-fopenmp"), MPIPROF_SAMPLE_EVENT="cycles")
    report = job.report()
    leaf = only(report["samples"]["functions"], function="leaf")
    assert leaf["self_s"] == planted(0.2)
    if "<not supported>" in job.run("perf", "stat", "-e", "cycles:u", "true").stderr:
        assert leaf["events"] is None
        assert ["cycles cannot be sampled" in line for line in outcome.warnings] == [True]
        assert only(report["sources"], name="sample event")["status"] == "unavailable"
    else:
        assert leaf["events"] > 1e7


def test_the_hot_functions_of_lammps_are_those_that_perf_finds(job, perf_events):
    """Both sample one run. perf sees symbols, and also the start that we leave out."""
    (job.folder / "in.melt").write_text(re.sub(r"run\s+250", "run 1000", open(MELT).read()))
    job.run(*OPEN_MPI.launch(1), "perf", "record", "-q", "-e", "cpu-clock:u", "-F", "3000", "--",
            "env", f"LD_PRELOAD={job.libmpiprof}", "lmp", "-in", "in.melt", "-log", "none",
            MPIPROF_SAMPLE_RATE=2000)
    listing = job.run("perf", "script", "-F", "ip,sym,dso").stdout
    perfs = Counter(re.findall(r"^\s*\w+ (LAMMPS_NS::\S+) \(\S*liblammps", listing, re.MULTILINE))
    ours = Counter({row["function"]: row["samples"] for row in job.report()["samples"]["functions"]
                    if (row["function"] or "").startswith("LAMMPS_NS::")})

    def top(counts, how_many):
        return [name for name, _ in counts.most_common(how_many)]
    assert top(ours, 2) == top(perfs, 2)
    # Lower down, functions differ by less than the noise of sampling.
    assert set(top(ours, 5)) <= set(top(perfs, 8)) and set(top(perfs, 5)) <= set(top(ours, 8))
    for name in top(perfs, 5):
        assert ours[name] / ours.total() == pytest.approx(perfs[name] / perfs.total(), abs=0.03)
