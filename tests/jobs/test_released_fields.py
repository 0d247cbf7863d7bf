"""Every JSON field and CSV column that has been released is still there, for the stored profiles.
data/released_fields.txt says what those were. Add to it at a release, and never take from it."""

import csv
import io
import json
from collections import defaultdict

import pytest

from harness import SOURCE_ROOT, only

STORED = SOURCE_ROOT / "tests" / "data"
COLUMNS = ("kind name location file line function module rank peer calls time_s wait_s total_s "
           "estimated samples bytes_sent bytes_received peak_bytes rank_min_s rank_mean_s "
           "rank_max_s stands_for outside_run peak_is_lower_bound").split()


def json_fields(value, path):
    """Each field as (its object's path, "name:type")."""
    if isinstance(value, list):
        for item in value:
            yield from json_fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for name, member in value.items():
            yield path, f"{name}:{'null' if member is None else type(member).__name__}"
            yield from json_fields(member, f"{path}.{name}")


def reports(job, form):
    for profile in sorted(STORED.glob("version1*.json")):
        for selection in ([], ["--rank", "0"]):
            yield job.run(job.mpiprof, "report", profile, "--format", form, *selection).stdout


def found_in_json(job):
    found = defaultdict(set)
    for text in reports(job, "json"):
        for path, field in json_fields(json.loads(text), "json"):
            found[path].add(field)
    return found


def found_in_csv(job):
    """The columns that each kind of row fills."""
    found = defaultdict(set)
    for text in reports(job, "csv"):
        header, *rows = csv.reader(io.StringIO(text), strict=True)
        assert header[:len(COLUMNS)] == COLUMNS and len(set(header)) == len(header)
        for row in rows:
            found[f"csv.{row[0]}"] |= {name for name, cell in zip(header, row, strict=True) if cell}
    return found


def released(form):
    lines = map(str.split, (STORED / "released_fields.txt").read_text().splitlines())
    return {path: set(fields) for path, *fields in lines if path.startswith(form)}


def test_json(job):
    found, expected = found_in_json(job), released("json")
    assert len(expected) > 60
    assert {path: fields & found[path] for path, fields in expected.items()} == expected


def test_csv(job):
    found, expected = found_in_csv(job), released("csv")
    assert len(expected) == 11
    assert {kind: found[kind] & set(COLUMNS) for kind in expected} == expected


def test_counters_reach_csv(job):
    path = STORED / "version1_everything.json"
    text = job.run(job.mpiprof, "report", path, "--format", "csv").stdout
    threads = job.report(path)["counters"]["threads"]
    assert len(threads) == 4
    assert [(int(row["rank"]), int(row["thread"]), int(row["counters.page-faults"]))
            for row in csv.DictReader(io.StringIO(text)) if row["kind"] == "counter_thread"] == \
        [(row["rank"], row["thread"], row["counters"]["page-faults"]) for row in threads]


def test_json_has_the_figures_of_the_first_screen_and_the_balance(job):
    report = job.report(STORED / "version1_everything.json")
    for field in ("useful_s", "idle_s", "measured_s"):
        assert report["job"][field] == pytest.approx(sum(row[field] for row in report["threads"]))
        assert report["job"][field] == pytest.approx(sum(row[field] for row in report["ranks"]))
    useful = only(report["balance"], name="Useful time")["over_ranks"]
    assert useful["max_s"] == max(rank["useful_s"] for rank in report["ranks"])
