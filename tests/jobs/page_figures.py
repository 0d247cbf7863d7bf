"""Holds the figures of an HTML report's selection to those of the command that it gives."""

import json
import re
import shlex
from pathlib import PurePath

import pytest

UNITS = {"": 1, "%": 0.01, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "B": 1, "KiB": 2**10,
         "MiB": 2**20, "GiB": 2**30}
STATE_FIELDS = {"Useful work": "useful_s", "MPI": "mpi_s", "OpenMP wait": "openmp_wait_s",
                "OpenMP overhead": "openmp_overhead_s", "File I/O": "io_s", "Blocked": "blocked_s",
                "Waiting for core": "cpu_wait_s", "Unknown": "unknown_s", "Idle": "idle_s"}
MPI_COLUMNS = {"Time": "time_s", "Call": "name", "Calls": "calls", "Sent": "bytes_sent",
               "Received": "bytes_received", "Waiting": "wait_s"}
# A table's id, its rows in the JSON view, and the fields of its columns, with the cost first.
TABLES = [
    ("hot-functions", "samples.functions",
     {"Self": "self_s", "Function": "function", "Samples": "samples"}),
    ("hot-lines", "samples.lines", {"Self": "self_s", "Function": "function"}),
    ("named-regions", "regions", {"Time": "time_s", "Region": "name", "Calls": "calls"}),
    ("mpi-functions", "mpi.functions", MPI_COLUMNS),
    ("mpi-call-sites", "mpi.sites", MPI_COLUMNS),
    ("openmp-constructs", "openmp.constructs", {
        "Time": "time_s", "Kind": "kind", "Count": "count", "Work": "work_s", "Wait": "wait_s"}),
    ("openmp-overheads", "openmp.regions", {
        "Thread time": "thread_time_s", "Imbalance time": "imbalance_s",
        "Management time": "management_s"}),
    ("file-i-o-by-call-site", "io.sites", {"Time": "time_s", "Call": "name", "Calls": "calls",
                                           "Read": "bytes_read", "Written": "bytes_written"}),
    ("file-i-o-by-file", "io.files", {"Time": "time_s", "Path": "path", "Read": "bytes_read"}),
    ("blocked-time", "blocked.sites", {"Time": "time_s"}),
    ("heap-by-allocating-line", "memory.sites", {
        "Peak": "peak_bytes", "At end": "live_bytes", "Allocated": "allocated_bytes"}),
]
MEANS = [("hot-functions", "functions", "Self"), ("mpi-call-sites", "mpi_sites", "Time")]
FIRST_ROWS = 16


def reads_as(text, value):
    """Whether the page's text is that value, to the digits that it shows."""
    if isinstance(value, str) or value is None:
        return value is None or text == value
    if text in ("<0.1%", ">99.9%"):
        return 0 < value <= 0.001 if text[0] == "<" else 0.999 <= value < 1
    digits, unit = re.fullmatch(r"[≥~]*([\d,.]*) ?(\S*)", text).groups()
    last_place = 10.0 ** -len(digits.partition(".")[2]) if unit else 1e-9
    return abs(float(digits.replace(",", "") or 0) - value / UNITS[unit]) <= (
        2 if unit == "ns" else 0.51 * last_place)


def gauges(page, selector):
    return page.each(f"{selector} .gauge", "[...e.children].map((part) => part.textContent)")


def is_row_of(row, each, columns):
    place = each.get("line") and "{}:{}".format(PurePath(each["file"]).name, each["line"])
    return all(reads_as(row[title], each[field]) for title, field in columns.items()
               if title in row) and (not place or row.get("Where", place) == place)


def check_table(shown, rows, columns, measured_s):
    """Each row that is shown is one of the report's, and none that is costlier is missing."""
    cost_title, cost_field = next(iter(columns.items()))
    rows = [each for each in rows if not each.get("outside_run")]
    for row in (each for each in shown if each[cost_title] != "0"):
        matches = [each for each in rows if is_row_of(row, each, columns)]
        assert matches, (row, rows)
        assert "Share" not in row or reads_as(row["Share"], matches[0][cost_field] / measured_s)
    costly = sorted((each for each in rows if each[cost_field]), key=lambda each: -each[cost_field])
    for each in costly if len(shown) < FIRST_ROWS else costly[:3]:
        assert any(is_row_of(row, each, columns) for row in shown), (each, shown)


def total(report, field):
    return sum(rank[field] or 0 for rank in report["ranks"])


def check_states(page, report, has_mean):
    whole_s = total(report, "measured_s")
    bars = {label: figures for label, _, *figures in gauges(page, "#where-the-time-went")}
    for label, field in STATE_FIELDS.items():
        seconds = total(report, field)
        expected = [seconds / whole_s, seconds]
        expected += [report["selection"]["job_mean"][field]] if has_mean else []
        assert (len(bars[label]) == len(expected) and all(map(reads_as, bars[label], expected))
                if label in bars else seconds <= whole_s / 1000), (label, bars, expected)
    shown = [figure for _, _, figure in gauges(page, ".factors")]
    factors = [factor for factor in report["efficiency"].values() if factor is not None]
    assert len(shown) == len(factors) and all(map(reads_as, shown, factors)), (shown, factors)


def check_selection(job, page):
    """The page must show all its views. Returns the report, and the ids of the tables with rows."""
    _, *command = shlex.split(page.texts(".command")[0])

    def report_of(*words):
        return json.loads(job.run(job.mpiprof, *words, "--format", "json").stdout)

    report = in_places = report_of(*command)
    if page.texts(".bins"):
        ends = re.findall(r"([\d.]+)(?= s\b)", page.texts(".chip")[-1] + page.texts(".bins")[0])
        for text, field in zip(ends, ("from_s", "to_s", "sites_from_s", "sites_to_s"), strict=True):
            assert float(text) == pytest.approx(report["stretch"][field],
                                                abs=0.8 * report["timeline"]["bin_s"])
        in_places = report_of(*command[:-4], "--from", ends[2], "--to", ends[3])
    has_mean = bool({"ranks", "thread"} & set(page.words()))
    check_states(page, report, has_mean)

    checked = set()
    aside = " ".join(page.texts(".aside summary"))
    for name, path, columns in TABLES:
        rows = report
        for step in path.split("."):
            rows = rows and rows[step]
        shown = page.rows(f"#{name} tbody tr")
        if shown or name not in re.sub(r"\W+", "-", aside.lower()):
            check_table(shown, rows or [], columns, total(in_places, "measured_s"))
        checked |= {name} if shown else set()
    for name, path, cost in MEANS if has_mean else []:
        columns = {"Job mean": "job_mean_s", cost: "time_s"}
        if any(each["time_s"] for each in report["selection"][path]):
            check_table([{key: row[key] for key in columns} for row in page.rows(
                f"#{name} tbody tr")], report["selection"][path], columns, None)
    return report, checked
