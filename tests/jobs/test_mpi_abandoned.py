"""Calls that a thread leaves without returning from them."""

import pytest

from background import started, status_with
from harness import by_name, line_of, only, own_s

SOURCE = "mpi/abandoned_calls.cc"


@pytest.fixture
def program(build, mpi):
    library = "-lmpi_mpifh" if mpi.is_open_mpi else "-lmpichfort"
    return build(SOURCE, mpi, "-DOMPI_SKIP_MPICXX", "-Wl,--no-as-needed", library)


@pytest.mark.parametrize("way", ["throw", "jump", "cancel", "first throw", "nested throw",
                                 "nested jump", "fortran throw", "fortran first jump"])
def test_what_follows_is_the_program_s(job, program, mpi, way):
    outcome = job.run(job.mpiprof, "run", "--memory", *mpi.launch(1), program, way)
    afterwards_s = float(outcome.stdout)
    report = job.report()
    # These bounds hold under any load.
    assert 0.1 <= by_name(report, "time_s")["Send"] <= report["ranks"][0]["wall_s"] - afterwards_s
    thread = max(report["threads"], key=lambda thread: thread["mpi_s"])
    assert thread["mpi_s"] >= 0.1 and own_s(thread) >= afterwards_s - 0.001
    assert by_name(report, "calls")["Send"] == (1 if "first" in way else 4)

    sampled_s = {row["function"]: row["self_s"] for row in report["samples"]["functions"]}
    for function, burnt_s in ("work_afterwards", 0.1), ("work_in_new_thread", 0.05):
        assert sum(s for name, s in sampled_s.items() if function in name) > burnt_s / 2
    only(report["memory"]["sites"], line=line_of(SOURCE, "allocate"))


@pytest.mark.parametrize("way", ["throw", "fortran jump"])
def test_status_shows_the_thread_outside_mpi(job, program, mpi, way):
    with started(job, job.mpiprof, "run", *mpi.launch(1), program, way, "pause"):
        status_with(job, r"rank 0: outside MPI.*MPI_Send")
