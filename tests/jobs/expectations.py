"""Compares a report with the "expect" comments of a test program (see programs/mpi/check.h)."""

import re
from pathlib import Path

import pytest

from harness import PROGRAMS, only


def assert_expectations(report, source):
    lines = (PROGRAMS / source).read_text().splitlines()
    expected, reported = {}, {}
    for number, line in enumerate(lines, 1):
        comment = re.search(r"/\* expect (\d+) (\d+) (\d+) \*/", line)
        if comment:
            name = re.search(r"MPI_\w+?(?=(_c)?\()", lines[number])[0]
            site = only(report["mpi"]["sites"], name=name, line=number + 1)
            assert Path(site["file"]).name == Path(source).name
            expected[name, number + 1] = tuple(map(int, comment.groups()))
            reported[name, number + 1] = site["calls"], site["bytes_sent"], site["bytes_received"]
    assert expected and reported == expected


def profile_as_expected(job, build, mpi, source, ranks, *flags, **variables):
    program = build(source, mpi, "-fno-optimize-sibling-calls", *flags)
    report = job.profile(*mpi.launch(ranks), program, **variables)
    assert_expectations(report, source)
    return report


def pairs_of(report):
    return {(pair["from"], pair["to"]): (pair["messages"], pair["bytes"])
            for pair in report["mpi"]["pairs"]}


def require_function(mpi, name):
    if name not in mpi.exported_functions():
        pytest.skip(f"{mpi.name} has no MPI_{name}")


def skip_if_starved(report):
    taken = [each for each in report["findings"] if each["kind"] == "busy_host"]
    if taken and taken[0]["cost_s"] > report["job"]["measured_s"] / 5:
        pytest.skip("other jobs took the cores, which hides this flaw")
