"""Profiles that any release wrote must open in every later one, and files that are none are
refused quickly. The stored profiles are of killed.c and every_source.c in programs/fuzz/. Each
.view.gz is the JSON report of the mpiprof that wrote its profile. Never write any of them again."""

import gzip
import json
import os
import re
import signal

import pytest

from harness import MPICH, SOURCE_ROOT, by_name, only

STORED = SOURCE_ROOT / "tests" / "data"


def test_a_stored_profile_of_a_killed_job(job):
    report = job.report(STORED / "version1_incomplete.json")
    assert report["job"]["end"] == "incomplete"
    waiting, killed = (rank["last_call"] for rank in report["ranks"])
    assert (waiting["name"], waiting["line"], waiting["waits_for"], killed) == (
        "MPI_Barrier", 38, [1], None)
    only(report["openmp"]["constructs"], kind="critical", line=22, count=4)
    only(report["calls"]["functions"], function="compute", calls=8)


def test_a_stored_profile_of_a_folded_job(job):
    path = STORED / "version1_folded.json"
    report = job.report(path)
    assert sum(rank["stands_for"] for rank in report["ranks"]) == 16 > len(report["ranks"])
    assert by_name(report, "bytes_received")["Sendrecv_replace"] == 16 * 4
    only(report["mpi"]["files"], path="data", writes=16, bytes_written=16)
    only(report["openmp"]["constructs"], kind="task", count=32)
    useful_ns = sum(row["time_ns"] for row in json.loads(path.read_text())["samples"]
                    if row["state"] == "useful")
    assert sum(row["self_s"] for row in report["samples"]["functions"]) * 1e9 == pytest.approx(
        useful_ns)


def fields_as_in(model, value):
    """The value without the fields that the model lacks."""
    if isinstance(model, dict) and isinstance(value, dict):
        return {key: fields_as_in(model[key], value[key]) for key in value if key in model}
    if isinstance(model, list) and isinstance(value, list) and len(model) == len(value):
        return [fields_as_in(*pair) for pair in zip(model, value)]
    return value


@pytest.mark.parametrize("name", ["whole", "incomplete", "folded"])
def test_version_1_gives_the_figures_that_it_gave(job, name):
    path = STORED / f"version1_every_source_{name}.json"
    expected = json.loads(gzip.decompress(path.with_suffix(".view.gz").read_bytes()))
    assert all(region["mpi_sites"] or region["constructs"] or region["name"] == "setup"
               for region in expected["regions"])
    # Findings are made by today's rules.
    del expected["findings"], expected["findings_withheld"]
    assert fields_as_in(expected, job.report(path)) == expected

    job.run(job.mpiprof, "merge", path, "-o", "upgraded.json")
    assert json.loads((job.folder / "upgraded.json").read_text())["version"] == 2
    assert fields_as_in(expected, job.report("upgraded.json")) == expected


@pytest.mark.parametrize("name", ["whole", "incomplete"])
def test_version_2_keeps_every_row_and_gives_the_sums_that_it_gave(job, name):
    path = STORED / f"version2_every_source_{name}.json"
    stored = json.loads(path.read_text())
    again = json.loads(job.run(job.mpiprof, "report", path, "--format", "rows").stdout)
    assert fields_as_in(stored, again) == stored
    view = json.loads(gzip.decompress(path.with_suffix(".view.gz").read_bytes()))
    # Waits, phases and findings are estimated by today's rules.
    expected = {key: view[key] for key in ("threads", "efficiency", "memory", "calls")}
    assert fields_as_in(expected, job.report(path)) == expected


def test_the_manuals_step_gives_a_script_the_threads_of_version_1(job):
    path = STORED / "version1_every_source_folded.json"
    manual = (SOURCE_ROOT / "docs" / "profile-format.md").read_text()
    step = re.search(r"jq '(.*?)' PREFIX.json", manual, re.DOTALL).group(1)
    job.run(job.mpiprof, "merge", path, "-o", "upgraded.json")
    threads = json.loads(job.run("jq", step, "upgraded.json").stdout)["threads"]
    assert threads == json.loads(path.read_text())["threads"]


@pytest.mark.parametrize("name", ["incomplete", "folded", "every_source_whole"])
@pytest.mark.parametrize("options", [
    ["--sort-keys", "."], ["-c", 'map_values(if type == "array" then reverse else . end)']])
def test_jq_changes_no_report(job, name, options):
    path = STORED / f"version1_{name}.json"
    (job.folder / "again.json").write_text(job.run("jq", *options, path).stdout)
    assert job.report("again.json") == job.report(path)


@pytest.mark.parametrize("start, repeated, cause", [
    ('{"traceEvents": [', '{"name": "step", "ts": 1},', "not an mpiprof profile"),
    ('{"format": "mpiprof", "version": 1, "ranks": [', "{},", '"rank" is missing'),
    ('{"format": "mpiprof", "version": 4, "ranks": [', "0,", "newer mpiprof"),
    ('{"format": "mpiprof", "version": 1, "ranks": [{"rank": [', "0,", "over 4 MiB"),
    ("{", " ", "over 4 MiB"),
])
def test_an_endless_file_is_refused_in_little_memory(job, start, repeated, cause):
    script = 'ulimit -v 400000; { echo "$1"; yes "$2"; } | "$0" report /dev/stdin'
    assert cause in job.run("sh", "-c", script, job.mpiprof, start, repeated, status=1).stderr


def test_sums_that_were_cut_to_64_bits_when_saved_are_marked(job):
    profile = json.loads((STORED / "version1_folded.json").read_text())
    assert not job.report(STORED / "version1_folded.json")["job"]["time_overflows"]
    profile["threads"][-1]["useful_ns"] = 2**63 - 1
    (job.folder / "profile.json").write_text(json.dumps(profile))
    assert job.report()["job"]["time_overflows"]
    assert "were cut off" in job.run(job.mpiprof, "report", "profile.json").stdout


def test_a_bad_state_file_is_refused_with_the_cause(job, build):
    job.preloaded(build("fuzz/killed_alone.c", MPICH), status=-signal.SIGKILL)
    (state,) = job.state_files()
    sound = state.read_bytes()
    version = sound.index(b"\0", sound.index(b"mpiprof")) - 1

    def refusal():
        return job.run(job.mpiprof, "recover", state, status=1).stderr

    for contents, cause in [(b"", "empty"), (sound[:5000], "truncated"),
                            (b"text\n" * 2000, "not an mpiprof state file"),
                            (sound[:version] + b"9" + sound[version + 1:], "newer mpiprof")]:
        state.write_bytes(contents)
        assert cause in refusal()
    state.write_bytes(sound)
    os.truncate(state, 2**35)
    assert "larger than 1 GiB" in refusal()
