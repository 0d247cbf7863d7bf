"""mpiprof list, on profiles whose losses can be worked out on paper."""

import csv
import io
import json
import os
import re
import shutil

import pytest

from harness import SOURCE_ROOT, only
from hostile import NAME, run_hostile_job
from written import Written

HOUR_S = 3600


def add(job, name, written):
    """Saves the profile as a job would, with its summary."""
    (job.folder / "all" / name).parent.mkdir(parents=True, exist_ok=True)
    job.run(job.mpiprof, "merge", written.save(job), "-o", f"all/{name}")
    return job.folder / "all" / f"{name}.json"


def listed(job, *options, folder="all"):
    outcome = job.run(job.mpiprof, "list", folder, *options)
    assert outcome.stderr == ""
    return outcome.stdout


def as_json(job, **options):
    return json.loads(listed(job, "--format", "json", **options))


def as_csv(job, **options):
    sheet = listed(job, "--format", " CSV", **options)
    return list(csv.DictReader(io.StringIO(sheet), strict=True))


def uneven(hours, ranks):
    """Rank 0 works throughout, and the others for half the time."""
    return Written(hours * HOUR_S, ranks, useful_s=[hours * HOUR_S] + [hours * HOUR_S / 2] * ranks)


def test_jobs_are_ranked_by_core_hours_lost_in_every_format(job):
    add(job, "wide", uneven(1, 9))
    add(job, "2026/long", uneven(10, 2))
    add(job, "busy", Written(100 * HOUR_S, 4))
    expected = [("all/2026/long.json", 5, 20), ("all/wide.json", 4, 9), ("all/busy.json", 0, 400)]
    found = as_json(job)
    for rows in found["jobs"], as_csv(job):
        assert [(row["path"], round(float(row["lost_core_hours"]), 6), float(row["core_hours"]))
                for row in rows] == expected
    assert found["other_files"] == [] and not any(row["old"] for row in found["jobs"])
    assert found["totals"]["lost_core_hours"] == pytest.approx(9)
    text = listed(job)
    assert text.startswith("Jobs in all: 3. They took 429 core-hours, and lost 9 (2.1%).\n")
    assert re.search(r"\n1 +5 +25.0% .*\n2 +4 +44.4% .*\n3 +0 .* app +\(no", text)
    assert re.search(r"\n1 +2 .* 2026/long.json\n", text)


def test_threads_that_outnumber_the_cpus_cost_only_those(job):
    written = Written(HOUR_S, 8, useful_s=[HOUR_S / 8] * 8)
    written.add("sources", name="off_cpu", status="measured", ranks=8)
    for rank in written.tables["ranks"]:
        rank.update(host="node", host_cpus=2)
    add(job, "crowded", written)
    row, = as_json(job)["jobs"]
    assert (row["cores"], row["core_hours"], row["lost_core_hours"]) == (2, 2, pytest.approx(1))


def test_a_part_of_a_job_has_no_figure_and_is_never_cut_from_the_text(job):
    died = Written(HOUR_S, 4, present=[0, 1])
    died.tables["job"][0]["end"] = "incomplete"
    add(job, "died", died)
    whole = add(job, "whole", uneven(1, 2))
    for number in range(24):
        shutil.copy(whole, whole.with_name(f"{number}.json"))
    found = as_json(job)
    assert (found["totals"]["jobs"], found["totals"]["summed"]) == (26, 25)
    only(found["jobs"][-1:], end="incomplete", missing_rank_count=2, lost_core_hours=None,
         core_hours=None)
    assert as_csv(job)[-1]["lost_core_hours"] == ""
    text = listed(job)
    assert "Left out: 5 more rows" in text and "Left out" not in listed(job, "--all")
    assert re.search(r"\n26 .* unfinished, 2 of 4 ranks +died.json\n", text)


def test_the_summary_is_what_the_report_says(job):
    (job.folder / "all").mkdir()
    for stored in (SOURCE_ROOT / "tests/data").glob("version*_every_source_*.json"):
        shutil.copy(stored, job.folder / "all")
        job.run(job.mpiprof, "merge", stored, "-o", f"all/new_{stored.name}")
    rows = as_json(job)["jobs"]
    assert len(rows) == 10 and sum(bool(row["finding"]) for row in rows) >= 4
    for row in rows:
        report = job.report(row["path"])
        assert row["old"] == ("new_" not in row["path"])
        assert (row["wall_s"], row["end"]) == (report["job"]["wall_s"], report["job"]["end"])
        assert not row["old"] or f"version{row['format_version']}" in row["path"]
        assert [row["finding"]] == ([{key: first[key] for key in row["finding"]}
                                     for first in report["findings"][:1]] or [None])
    assert re.search(r"analysed anew\n.*\n( *\d+ +[12] +version.*\n){5}", listed(job))


def test_an_edited_profile_is_not_listed_by_its_summary(job):
    path = add(job, "edited", uneven(2, 2))
    path.write_text(path.read_text().replace('"time_ns": 3600', '"time_ns": 1800', 1)
                    .replace('"time_ns": 3600', '"time_ns": 5400', 1))
    only(as_json(job)["jobs"], old=True, lost_core_hours=pytest.approx(0.5))


def test_every_other_file_is_counted_and_named(job):
    sound = add(job, "sound", uneven(1, 2)).read_bytes()
    folder = job.folder / "all"
    files = {
        "cut.json": (sound[:-40], "damaged", "truncated"),
        "hole.json": (sound[:200] + bytes(100) + sound[300:], "damaged", "not valid JSON"),
        "empty.json": (b"", "damaged", "empty"),
        "later.json": (sound.replace(b": 2,", b": 9,", 1), "newer", "newer mpiprof"),
        "other.json": (b'{"name": 1}', "foreign", "not an mpiprof profile"),
        "alone.txt": (b"text", "foreign", "not an mpiprof profile"),
        "a.json.1-2.part": (sound[:99], "draft", "being written"),
        "link.json": (None, "foreign", "symbolic link"),
        "loop": (None, "foreign", "symbolic link"),
        "pipe.json": (None, "foreign", "not a regular file"),
    }
    for name, (contents, *_) in files.items():
        if contents is not None:
            (folder / name).write_bytes(contents)
    (folder / "link.json").symlink_to("sound.json")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe.json")
    found, sheet, text = as_json(job), as_csv(job), listed(job)
    assert len(found["jobs"]) == 1 and len(found["other_files"]) == len(sheet) - 1 == len(files)
    for name, (_, status, reason) in files.items():
        assert reason in only(found["other_files"], path=f"all/{name}", status=status)["reason"]
        only(sheet, kind="other_file", path=f"all/{name}", status=status, lost_core_hours="")
        assert f"- {name}: it " in text
    assert "Other files: 3 damaged, 1 newer, 5 foreign, 1 draft." in " ".join(text.split())


def test_users_text_stays_text(job):
    run_hostile_job(job)
    folder = os.fsdecode(b"=1+\xff")
    (job.folder / folder).mkdir()
    name = os.fsdecode(NAME) + '\n,"'
    (job.folder / "profile.json").rename(job.folder / folder / f"{name}.json")
    (job.folder / folder / name).write_bytes(b'{"' + NAME + b'"' + NAME)
    written = uneven(1, 2)
    written.tables["ranks"][0]["command"] = "@SUM(A1)"
    add(job, "formula", written).rename(job.folder / folder / "formula.json")
    assert re.fullmatch(r"([ -~]{0,100}\n)+", listed(job, folder=folder))
    sheet = as_csv(job, folder=folder)
    assert len(sheet) == 3 and sheet[0]["command"] == "'@SUM(A1)"
    for cell in (cell for row in sheet for cell in row.values()):
        assert cell.isprintable() and not cell.startswith(tuple("=+-@"))
    assert "<script>" in as_json(job, folder=folder)["jobs"][1]["command"]


def test_bad_arguments_are_refused_and_an_empty_folder_has_no_figure(job):
    path = add(job, "kept", uneven(1, 2))
    for words, status, cause in [([], 2, "give one folder"), (["absent"], 1, "No such file"),
                                 ([path], 1, "Not a directory"),
                                 (["all", "--format", "html"], 2, "text, csv, json"),
                                 (["all", "-o", path], 2, "would destroy")]:
        assert cause in job.run(job.mpiprof, "list", *words, status=status).stderr
    (job.folder / "none").mkdir()
    assert listed(job, folder="none") == "Jobs in none: 0.\n"
    assert as_json(job, folder="none")["totals"]["lost_core_hours"] is None


def test_a_file_that_would_take_gigabytes_is_refused_and_the_rest_are_listed(job):
    sound = add(job, "sound", uneven(1, 2))
    block = '[1024, {"module": [[1024, "m"]], "offset": [[1024, 0, 8]]}]'
    sound.with_name("packed.json").write_text(
        f'{{"format": "mpiprof", "version": 3, "locations": [{",".join([block] * 50_000)}]}}')
    with sound.with_name("sparse.json").open("w") as sparse:
        sparse.write(sound.read_text())
        sparse.truncate(15 << 30)
    found = json.loads(job.run("prlimit", f"--data={1 << 30}", job.mpiprof, "list", "all",
                               "--format", "json").stdout)
    only(found["jobs"], path="all/sound.json")
    for name in "packed", "sparse":
        assert "take over 256 MiB" in only(found["other_files"], path=f"all/{name}.json")["reason"]
