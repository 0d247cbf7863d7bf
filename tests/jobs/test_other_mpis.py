"""MPI-5's standard ABI, and an MPICH under Cray's names. tests/run-matrix has other MPIs."""

import re
from pathlib import Path

import pytest

from expectations import pairs_of, profile_as_expected
from harness import MPICH, SOURCE_ROOT, by_name, line_of, only, output_of
from other_mpis import other_mpi
from test_mpi_languages import FORTRAN_FLAGS

OWN_HEADER = SOURCE_ROOT / "libmpiprof/backend/standard_abi.h"


@pytest.fixture
def standard_abi(current_mpich, tmp_path):
    return other_mpi("mpich5-abi", tmp_path)[0]


def test_our_header_agrees_with_mpich_s(job, standard_abi):
    ours = OWN_HEADER.read_text()
    names = re.findall(r"^(?:#define|   ) (MPI_\w+) [(=]", ours, re.M)
    prototypes = re.findall(r"^(?:typedef )?int P?MPI_[^;]+;", ours, re.M)
    assert len(names) >= 28 and len(prototypes) >= 50
    facts = [*names, "sizeof(MPI_Status)", "sizeof(MPI_Count)", "sizeof(MPI_Comm)",
             *(f"offsetof(MPI_Status, MPI_{name})" for name in ("SOURCE", "TAG", "ERROR"))]
    prints = "".join(f'printf("{fact} %ld\\n", (long){fact});' for fact in facts)
    printed = []
    for header in (OWN_HEADER, "mpi.h"):
        # A second declaration that differs from the first does not compile.
        (job.folder / "facts.c").write_text("\n".join([
            "#include <stddef.h>", "#include <stdio.h>", f'#include "{header}"', *prototypes,
            f"int main(void) {{ {prints} }}"]))
        job.run(standard_abi.tool("mpicc"), "facts.c", "-o", "facts")
        printed.append(job.run("./facts").stdout)
    assert printed[0] == printed[1]


@pytest.mark.parametrize("source, ranks", [("collectives", 3), ("receives", 1), ("handles", 3)])
def test_counts_and_bytes_with_the_standard_abi(job, build, standard_abi, source, ranks):
    report = profile_as_expected(job, build, standard_abi, f"mpi/{source}.c", ranks)
    assert (report["job"]["ranks"], report["job"]["end"]) == (ranks, "finalize")
    if source == "handles":
        assert pairs_of(report) == {(0, 1): (2, 20), (1, 2): (2, 20), (2, 0): (2, 20),
                                    (2, 1): (1, 7)}


@pytest.mark.wide
def test_an_error_that_only_the_profiler_meets_is_not_raised(job, build, mpi):
    profile_as_expected(job, build, mpi, "mpi/freed_requests.c", 2, TRUNCATE=1, THREADS=0)


def test_the_doctor_knows_the_standard_abi(job, build, standard_abi):
    text = job.run(job.mpiprof, "doctor", build("mpi/ring.c", standard_abi)).stdout
    assert re.findall(r"It uses ([^:]+):", text) == ["MPI-5's standard ABI"]


def copy_under_other_names(job, program, names):
    """Copies the program and its libraries into the job's folder. Each new name is as long as the
    old, so it can take that one's place inside the files."""
    found = dict(re.findall(r"(\S+) => (\S+)", output_of("ldd", program)))
    for source, name in [(program, "app"),
                         *((found[old], new) for old, new in names.items() if old in found)]:
        content = Path(source).read_bytes()
        for old, new in names.items():
            content = content.replace(old.encode() + b"\0", new.encode() + b"\0")
        (job.folder / name).write_bytes(content)
        (job.folder / name).chmod(0o755)


def under_cray_s_names(job, program):
    copy_under_other_names(job, program, {"libmpich.so.12": "libmpi_cray.so",
                                          "libmpichfort.so.12": "libmpifort_cray.so"})
    job.environment["LD_LIBRARY_PATH"] = job.folder
    libraries = job.run("ldd", "app").stdout
    assert "libmpi_cray" in libraries and "libmpich" not in libraries
    return job.profile(*MPICH.launch(2), "./app", 0.15, 0, 0, 0)


def test_fortran_on_mpich_under_cray_s_names(job, build):
    source = "mpi/bindings.F90"
    report = under_cray_s_names(job, build(source, MPICH, "-DMPIF_H", *FORTRAN_FLAGS))
    assert by_name(report, "bytes_received")["Irecv"] == 240
    only(report["mpi"]["sites"], name="MPI_Isend", line=line_of(source, "Isend"), calls=6)
    assert "It uses MPICH" in job.run(job.mpiprof, "doctor", "./app").stdout


def test_a_rank_under_cray_s_names_records_from_its_load(job, build):
    report = under_cray_s_names(job, build("startup/stages.c", MPICH))
    only(report["command"]["startup_functions"], function="read_mesh")
