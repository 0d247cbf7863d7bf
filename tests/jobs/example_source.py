"""Finds the source in tests/example_source in every format. Collected by tests/run-installs, which
adds it to a clone as a contributor would."""

import csv
import json
import re
import shutil

import pytest

from browser import Browser
from harness import Job, line_of, only
from user_api import linked_with

NAPS = "regions/naps.c"
WHERE = f"naps.c:{line_of(NAPS, 'nap')}"
NAP_S = 0.01


@pytest.fixture(scope="module")
def job(prefix, build, tmp_path_factory):
    """Has the profiles "few" and "many", of 7 and of 27 naps."""
    job = Job(prefix, tmp_path_factory.mktemp("job"))
    program = build(NAPS, "gcc", "-O0", *linked_with(job, "mpiprof-dummy"))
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
