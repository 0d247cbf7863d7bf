"""Julia, from conda-forge, which has no MPI.jl. `tests/run-matrix julia` runs this."""

from expectations import pairs_of
from harness import MPICH, PROGRAMS, SOURCE_ROOT, by_name, only


def test_calls_by_ccall(job):
    # Julia's collector stops threads with SIGSEGV, which UCX would take for a crash.
    outcome = job.run(job.mpiprof, "run", "--", *MPICH.launch(2),
                      SOURCE_ROOT / "build/julia/bin/julia", "--threads=2",
                      PROGRAMS / "mpi/exchange.jl", "libmpich.so.12",
                      UCX_ERROR_SIGNALS="SIGILL,SIGBUS,SIGFPE")
    assert (outcome.stdout, outcome.warnings) == ("total 3.0\n", [])
    report = job.report()
    assert by_name(report, "calls") == {"Init": 2, "Comm_rank": 2, "Sendrecv_replace": 10,
                                        "Allreduce": 2, "Finalize": 2}
    assert by_name(report, "bytes_received") == {"Sendrecv_replace": 8000, "Allreduce": 16}
    assert pairs_of(report) == {(0, 1): (5, 4000), (1, 0): (5, 4000)}
    only(report["sources"], name="samples", status="measured", ranks=2)
