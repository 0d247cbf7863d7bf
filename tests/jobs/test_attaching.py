"""Every way in, with every compiler and MPI, whichever thread and runtime makes the first call."""

import pytest

from harness import MPICH, by_name, only, output_of
from ways_in import WAYS, link_flags, ranks_of, run_through

SOURCES = {"gcc": "attaching/first_call.c", "clang": "attaching/first_call.c",
           "gfortran": "attaching/first_call.f90"}
FIRST_CALLS = ["main-mpi", "main-openmp", "thread-query", "thread-openmp", "thread-mpi"]
CALLS = {"Initialized": 1, "Init_thread": 1, "Comm_rank": 1, "Barrier": 7, "Allreduce": 3,
         "Finalize": 1}
VARIABLES = {"OMP_WAIT_POLICY": "passive"}
ROUNDING_S = 1e-4


def program_of(build, mpi, compiler, *flags):
    choice = {} if compiler == "gfortran" else {"OMPI_CC": compiler, "MPICH_CC": compiler}
    return build(SOURCES[compiler], mpi, "-fopenmp", "-pthread", "-fno-inline", *flags, env=choice)


def own_times(outcome):
    """By rank: inside MPI's life, around it, and in the main program."""
    lines = sorted(line.split() for line in outcome.stdout.splitlines())
    assert [line[:2] for line in lines] == [[str(rank), "4"] for rank in range(len(lines))]
    return [[float(word) for word in line[2:]] for line in lines]


def check_openmp(report, ranks):
    counts = {"parallel": 0, "critical": 0}
    for row in report["openmp"]["constructs"]:
        counts[row["kind"]] += row["count"]
    assert counts == {"parallel": 2 * ranks, "critical": 4 * ranks}


def check_whole_job(job, outcome, ranks):
    assert outcome.warnings == []
    assert job.files() == ["profile.json", "profile.txt"] and job.state_files() == []
    report = job.report()
    assert report["job"]["end"] == "finalize"
    assert by_name(report, "calls") == {name: count * ranks for name, count in CALLS.items()}
    check_openmp(report, ranks)
    for name in ("mpi", "samples"):
        only(report["sources"], name=name, status="measured", ranks=ranks)
    openmp = only(report["sources"], name="openmp", ranks=ranks)
    assert openmp["status"] == "measured" or "started libomp has exited" in openmp["reason"]
    assert report["samples"]["functions"][0]["function"] in ("compute", "steps::compute")

    times = own_times(outcome)
    assert len(report["ranks"]) == len(times) == ranks
    for rank, (inside_s, around_s, _) in zip(report["ranks"], times):
        assert inside_s - ROUNDING_S <= rank["wall_s"]
        assert rank["init_s"] + rank["wall_s"] + rank["finalize_s"] <= around_s + ROUNDING_S


@pytest.mark.parametrize("first", FIRST_CALLS)
@pytest.mark.parametrize("compiler", SOURCES)
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.pairwise
def test_the_same_counts_and_the_programs_own_time(request, job, build, mpi, way, compiler, first):
    program = program_of(build, mpi, compiler, *link_flags(job, way))
    outcome = run_through(way, request, mpi, program, first, **VARIABLES)
    check_whole_job(job, outcome, ranks_of(way))


def on_libomp(build, mpi, compiler):
    """Only that runtime reads OMP_TOOL_LIBRARIES. It also runs GCC's code."""
    libomp = output_of("clang", "-print-file-name=libomp.so.5").strip()
    return program_of(build, mpi, compiler, *([] if compiler == "clang" else [libomp]))


@pytest.mark.parametrize("first", FIRST_CALLS)
@pytest.mark.parametrize("compiler", SOURCES)
@pytest.mark.pairwise
def test_as_a_named_tool_each_rank_reports_its_openmp(job, build, mpi, compiler, first):
    """The runtime loads the tool too late for the MPI calls, and the report says so."""
    outcome = job.run(*mpi.launch(2), on_libomp(build, mpi, compiler), first, **VARIABLES,
                      OMP_TOOL_LIBRARIES=job.libompprof)
    reports = [job.report(path) for path in job.folder.glob("*.json")]
    assert len(reports) == 2 and job.state_files() == []
    for report in reports:
        check_openmp(report, 1)
        assert "useful work" in only(report["sources"], name="mpi", status="unavailable")["reason"]
    # The kernel gives a process's start to a hundredth of a second.
    for wall_s, in_main_s in zip(sorted(report["job"]["wall_s"] for report in reports),
                                 sorted(times[2] for times in own_times(outcome))):
        assert in_main_s - 0.01 <= wall_s <= outcome.elapsed_s + 0.01


@pytest.mark.parametrize("first", FIRST_CALLS)
def test_named_as_a_tool_and_preloaded_too(job, build, first):
    outcome = job.preloaded(*MPICH.launch(2), on_libomp(build, MPICH, "clang"), first, **VARIABLES,
                            OMP_TOOL_LIBRARIES=job.libompprof)
    check_whole_job(job, outcome, 2)
