"""Fortran, C++ and Python get the same answers as C."""

from pathlib import Path

import pytest

from expectations import pairs_of
from harness import OPEN_MPI, PROGRAMS, by_name, line_of, only

CALLS = {"Init": 2, "Comm_rank": 2, "Comm_dup": 2, "Comm_set_name": 2, "Comm_create_keyval": 2,
         "Comm_set_attr": 2, "Irecv": 6, "Isend": 6, "Waitall": 8, "Sendrecv": 2, "Allreduce": 2,
         "Bcast": 2, "Alltoallw": 2, "Barrier": 2, "Wtick": 4, "Comm_free": 2, "Finalize": 2}
BOTH_WAYS = {"Sendrecv": 16, "Allreduce": 80, "Bcast": 20, "Alltoallw": 16}
FORTRAN_FLAGS = ("-ffree-line-length-none", "-fallow-argument-mismatch", "-fno-frontend-optimize")


@pytest.mark.parametrize("way_in", ["preloaded", "relinked"])
@pytest.mark.parametrize("binding", ["C", "MPIF_H", "USE_MPI", "USE_MPI_F08"])
def test_bindings(job, build, mpi, binding, way_in):
    if binding not in ("C", *mpi.fortran_bindings):
        pytest.skip(f"{mpi.name} has no such binding that this gfortran can use")
    source = "mpi/bindings.c" if binding == "C" else "mpi/bindings.F90"
    flags = () if binding == "C" else (*FORTRAN_FLAGS, f"-D{binding}")
    if way_in == "relinked":
        program = build(source, mpi, *flags, "-Wl,--as-needed", f"-L{job.lib}", "-lmpiprof",
                        f"-Wl,-rpath,{job.lib}")
        assert job.run(*mpi.launch(2), program).warnings == []
    else:
        assert job.preloaded(*mpi.launch(2), build(source, mpi, *flags)).warnings == []
    report = job.report()
    assert by_name(report, "calls") == CALLS
    assert by_name(report, "bytes_sent") == {"Isend": 240, **BOTH_WAYS}
    assert by_name(report, "bytes_received") == {"Irecv": 240, **BOTH_WAYS}
    assert pairs_of(report) == {(0, 1): (4, 128), (1, 0): (4, 128)}
    only(report["mpi"]["communicators"], name="solver", size=2)
    for name in CALLS.keys() - {"Wtick"}:
        site = only(report["mpi"]["sites"], name=f"MPI_{name}", line=line_of(source, name))
        assert Path(site["file"]).name == Path(source).name
        assert site["time_s"] > 0


def test_two_fortran_bindings_of_one_function(job, build, mpi):
    source = "mpi/two_bindings.f90"
    assert job.preloaded(*mpi.launch(2), build(source, mpi, *FORTRAN_FLAGS)).warnings == []
    report = job.report()
    assert by_name(report, "calls")["Info_get"] == 20
    for binding in ("old", "new"):
        site = only(report["mpi"]["sites"], name="MPI_Allreduce", line=line_of(source, binding))
        assert (site["calls"], site["bytes_sent"]) == (10, 40)


def test_cxx_with_exceptions_and_finalize_in_a_destructor(job, build, mpi):
    outcome = job.preloaded(*mpi.launch(2), build("mpi/throwing.cc", mpi))
    assert (outcome.stdout, outcome.warnings) == ("caught 2\n" * 2, [])
    site = only(job.report()["mpi"]["sites"], name="MPI_Allreduce", calls=2, bytes_sent=8)
    assert site["line"] == line_of("mpi/throwing.cc", "total")
    assert "solver::total<int>" in site["function"]


def test_mpi4py(job):
    outcome = job.run(job.mpiprof, "run", "--", *OPEN_MPI.launch(2), "/usr/bin/python3",
                      PROGRAMS / "mpi/script.py")
    pickled = 3 * int(outcome.stdout)
    report = job.report()
    calls = by_name(report, "calls")
    expected = {"Send": 5, "Recv": 5, "Ssend": 3, "Mprobe": 3, "Mrecv": 3, "Allreduce": 2,
                "Init_thread": 2, "Finalize": 2}
    assert {name: calls[name] for name in expected} == expected
    assert by_name(report, "bytes_sent") == {"Send": 500, "Ssend": pickled, "Allreduce": 32}
    assert by_name(report, "bytes_received") == {"Recv": 500, "Mrecv": pickled, "Allreduce": 32}
    assert pairs_of(report) == {(0, 1): (8, 500 + pickled)}
