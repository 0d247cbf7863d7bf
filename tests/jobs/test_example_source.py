"""Adds the source in tests/example_source to a copy of the tree, as a contributor would."""

import csv
import json
import os
import re
import shutil
import subprocess

import pytest

from browser import Browser
from harness import SOURCE_ROOT, Job, line_of, only
from user_api import linked_with

NAPS = "regions/naps.c"
WHERE = f"naps.c:{line_of(NAPS, 'nap')}"
NAP_S = 0.01

# All that is changed in files that exist.
EDITS = {
    "common/sources/list.h": [
        ('#include "common/sources/openmp/kinds.h"\n',
         '#include "common/sources/naps/kinds.h"\n#include "common/sources/openmp/kinds.h"\n'),
        ("SOURCE(heap)", "SOURCE(heap) SOURCE(naps)")],
    "common/sources/Local.am": [("\nif HAVE_PAPI", "include common/sources/naps/Local.am\n"
                                                   "\nif HAVE_PAPI")],
}


def copy_with_example(tree):
    shutil.copytree(SOURCE_ROOT, tree, ignore=shutil.ignore_patterns(
        "build", ".*", "*.o", "*.lo", "*.la", "config.status"))
    example = SOURCE_ROOT / "tests/example_source"
    assert not any((tree / path.relative_to(example)).is_file() for path in example.rglob("*"))
    shutil.copytree(example, tree, dirs_exist_ok=True)
    for name, edits in EDITS.items():
        text = (tree / name).read_text()
        for old, new in edits:
            assert text.count(old) == 1
            text = text.replace(old, new)
        (tree / name).write_text(text)


@pytest.fixture(scope="module")
def extended_prefix(tmp_path_factory):
    """Has only what a program without MPI or OpenMP needs."""
    folder = tmp_path_factory.mktemp("example")
    copy_with_example(folder / "tree")
    parts = ["lib_LTLIBRARIES=libmpiprof-core.la libompprof.la",
             "plugin_LTLIBRARIES=report.la topology.la"]
    for command in (["automake"],
                    ["./configure", f"--prefix={folder}/install", "--enable-werror",
                     "--disable-dependency-tracking", "CFLAGS=-O0"],
                    ["make", f"-j{os.cpu_count()}", *parts, "install-pluginLTLIBRARIES",
                     "install-binPROGRAMS"]):
        done = subprocess.run(command, cwd=folder / "tree", capture_output=True, text=True,
                              timeout=900)
        assert done.returncode == 0, done.stderr
    return folder / "install"


@pytest.fixture(scope="module")
def job(extended_prefix, prefix, build, tmp_path_factory):
    """Has the profiles "few" and "many", of 7 and of 27 naps."""
    program = build(NAPS, "gcc", "-O0",
                    *linked_with(Job(prefix, tmp_path_factory.mktemp("unused")), "mpiprof-dummy"))
    job = Job(extended_prefix, tmp_path_factory.mktemp("job"))
    for name, count in (("few", 7), ("many", 27)):
        assert job.run(program, count, LD_PRELOAD=job.libompprof,
                       MPIPROF_OUTPUT=name).warnings == []
    return job


def time_s(job, name):
    return only(job.report(name)["other"]["naps"])["time_s"]


def test_json_has_only_what_was_profiled(job):
    report = job.report("few.json")
    (row,) = report["other"]["naps"]
    assert (row["name"], row["function"], row["line"], row["calls"]) \
        == ("usleep", "nap", line_of(NAPS, "nap"), 7)
    assert 7 * NAP_S <= row["time_s"] <= report["job"]["wall_s"]
    assert report["ranks"][0]["unprofiled_s"] >= 80 * NAP_S
    assert only(report["sources"], name="naps")["status"] == "measured"


def test_text(job):
    table = job.text("many.txt").partition("\nNaps")[2]
    assert re.search(rf"usleep +{WHERE} +27 +[\d.]+ m?s", table), table


def test_csv(job):
    lines = job.run(job.mpiprof, "report", "many.json", "--format", "csv").stdout.splitlines()
    row = only(list(csv.DictReader(lines)), kind="naps")
    assert (row["name"], row["calls"]) == ("usleep", "27")
    assert float(row["time_s"]) == pytest.approx(time_s(job, "many"))


def test_html(job):
    shutil.copy(job.folder / "many.json", job.folder / "profile.json")
    with Browser() as page:
        page.open_report(job)
        (row,) = page.rows("#naps tbody tr")
    assert (row["Name"], row["Where"], row["Calls"]) == ("usleep", WHERE, "27")


def test_diff(job):
    diff = json.loads(job.run(job.mpiprof, "diff", "few", "many", "--format", "json").stdout)
    change = only(diff["other_changes"], kind="naps", name="usleep")
    assert (change["a"]["calls"], change["b"]["calls"]) == (7, 27)
    assert change["change"] == pytest.approx(time_s(job, "many") - time_s(job, "few"))
    assert f"usleep, nap ({WHERE})" in job.run(job.mpiprof, "diff", "few", "many").stdout
