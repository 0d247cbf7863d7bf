"""C++ names of many kilobytes: short on a screen, and whole for programs."""

import gzip
import re

import pytest

from harness import OPEN_MPI, Job, only
from test_exports import export

FIELDS = "List<" + ", ".join(f"Field<{number}>" for number in range(120)) + " >"


def tree(depth):
    inner = "int" if depth == 1 else tree(depth - 1)
    return f"Pair<{inner}, {inner}{'' if depth == 1 else ' '}>"


NAMES = {f"wide<{FIELDS} >", f"nested<{tree(9)} >"}


@pytest.fixture(scope="module", params=["g++", "clang++", "g++ -g0"])
def ran(request, prefix, build, tmp_path_factory):
    compiler, *flags = request.param.split()
    job = Job(prefix, tmp_path_factory.mktemp("long_names"))
    program = build("symbols/long_names.cc", OPEN_MPI, "-std=c++17", "-fopenmp",
                    "-DOMPI_SKIP_MPICXX", *flags, env={"OMPI_CXX": compiler})
    job.run(job.mpiprof, "run", "--memory", "--stacks", "--", *OPEN_MPI.launch(1), program,
            OMP_STACKSIZE="16M")
    return job


def test_json_has_whole_names(ran):
    report = ran.report()
    hottest = report["samples"]["functions"][:2]
    barriers = [site for site in report["mpi"]["sites"] if site["name"] == "MPI_Barrier"]
    blocks = [site for site in report["memory"]["sites"] if site["peak_bytes"] == 1 << 20]
    for rows in (hottest, barriers, report["openmp"]["constructs"], blocks):
        assert {row["function"] for row in rows} == NAMES
    only(report["memory"]["variables"], name=f"table<{FIELDS} >")


def test_text_has_short_names(ran):
    text = ran.full_text()
    hottest = re.search(r"\nHot functions\n.*\n(\S+) .*\n(\S+) ", text).groups()
    assert set(hottest) == {"wide<>", "nested<>"} and " table<> " in text
    assert not re.search("Field|Pair|_Z", text)


def test_exports_have_whole_names(ran):
    for form in ("callgrind", "folded", "csv", "pprof"):
        contents = export(ran, form).read_bytes()
        contents = gzip.decompress(contents) if form == "pprof" else contents
        assert all(name.encode() in contents for name in NAMES), form
