"""`mpiprof diff`."""

import json
import re

import pytest

from harness import OPEN_MPI, PROGRAMS, SOURCE_ROOT, line_of, only
from written import Written

SOLVER = "annotate/solver.c"


def diff(job, a, b, *options, **expected):
    return job.run(job.mpiprof, "diff", a.save(job, "a"), b.save(job, "b"), *options, **expected)


def changes(job, a, b):
    return json.loads(diff(job, a, b, "--format", "json").stdout)["changes"]


def lines_matched(job, a, b):
    return {tuple(side and side["line"] for side in (row["a"], row["b"]))
            for row in changes(job, a, b)}


def sends(*sites, **options):
    profile = Written(10, **options)
    for line, calls in sites:
        profile.site("MPI_Send", "halo", line, 1, calls)
    return profile


def test_a_real_rebuild_that_moves_lines_and_adds_work(job):
    text = (PROGRAMS / SOLVER).read_text()
    for name, source in [("a", text), ("b", "\n" * 5 + text.replace("0.2 : 0.1", "0.6 : 0.1"))]:
        (job.folder / "solver.c").write_text(source)
        job.run(OPEN_MPI.tool("mpicc"), "-g", "-O2", "-fopenmp", "-D_GNU_SOURCE",
                f"-I{SOURCE_ROOT}", "solver.c", "-o", name)
        job.preloaded(f"./{name}", MPIPROF_OUTPUT=name)
    rows = json.loads(job.run(job.mpiprof, "diff", "a", "b", "--format", "json").stdout)["changes"]
    assert (rows[0]["function"], rows[0]["change_s"]) == ("relax", pytest.approx(0.4, rel=0.3))
    for name, marker in [("MPI_Barrier", "mpi"), ("parallel", "region")]:
        row, line = only(rows, name=name), line_of(SOLVER, marker)
        assert (row["a"]["line"], row["b"]["line"]) == (line, line + 5)


def test_changes_come_largest_first(job):
    a = Written(10).stack(4, "solve").stack(1, "pack").stack(2, "gone").site("MPI_Recv", "f", 8, 1)
    b = Written(12, build="b2", folder="/elsewhere").stack(1, "solve").stack(1.1, "pack")
    b.site("MPI_Recv", "f", 18, 5, calls=3)
    assert [(row["function"], row["change_s"], row["within_noise"]) for row in changes(job, a, b)] \
        == [("f", 4, False), ("solve", -3, False), ("gone", -2, False), ("pack", 0.1, True)]
    shown = diff(job, a, b).stdout
    assert re.search(r"Wall time +10.0 s +12.0 s +\+2.00 s +\+20.0%\n", shown)
    assert re.search(r"MPI_Recv at app.c:18 +1.00 s +5.00 s +\+4.00 s +\+400.0% +was line 8, "
                     r"count 1 to 3\n", shown)


def test_sites_of_one_function_keep_their_partners(job):
    a = sends((10, 100), (20, 7), (30, 100))
    assert lines_matched(job, a, sends((20, 100), (30, 7), (40, 100), build="b2")) == \
        {(10, 20), (20, 30), (30, 40)}
    assert lines_matched(job, a, sends((10, 55), (20, 100), (30, 7), (40, 100), build="b2")) == \
        {(None, 10), (10, 20), (20, 30), (30, 40)}
    assert lines_matched(job, a, sends((10, 100), (20, 100), build="b2")) == \
        {(10, 10), (20, None), (30, 20)}


def test_lines_cannot_have_moved_in_one_build(job):
    a, b = (sends((line, 1)).add("source_files", file="/src/app.c", module="b1")
            for line in (10, 20))
    assert lines_matched(job, a, b) == {(10, None), (None, 20)}


def test_what_one_side_did_not_measure_is_no_change(job):
    a, b = sends((10, 1)).stack(4, "solve"), sends((10, 1))
    assert [row["kind"] for row in changes(job, a, b)] == ["mpi_site"]
    assert "sampled functions are left out" in diff(job, a, b).stdout


def test_a_merged_profile_counts_as_its_mean(job):
    job.run(job.mpiprof, "merge", sends((10, 4)).save(job, "a"),
            Written(20).site("MPI_Send", "halo", 10, 3, 4).save(job, "b"), "-o", "sum")
    result = json.loads(job.run(job.mpiprof, "diff", "sum", "a", "--format=json").stdout)
    (change,) = result["changes"]
    assert (result["a"]["wall_s"], change["a"]["time_s"], change["a"]["calls"]) == (15, 2, 4)


@pytest.mark.parametrize("wall_s, limit, status", [
    (11, "10", 0), (11, "9.9", 1), (11, " 5 % ", 1), (9, "0", 0), (10, "0%", 0),
    (11, "2,5", 2), (11, "-1", 2), (11, "nan", 2), (11, "", 2),
])
def test_fail_above(job, wall_s, limit, status):
    outcome = diff(job, Written(10), Written(wall_s), "--fail-above", limit, status=status)
    assert ("rose by 10.0%" in outcome.stderr) == (status == 1)


def test_a_job_that_died_does_not_pass_as_a_fast_one(job):
    died = Written(1)
    died.tables["job"][0]["end"] = "incomplete"
    assert "did not finish" in diff(job, Written(10), died).stdout
    assert "did not finish" in diff(job, Written(10), died, "--fail-above=5", status=2).stderr
    assert "cannot open" in job.run(job.mpiprof, "diff", "a", "absent", status=2).stderr
    assert "would destroy" in diff(job, died, died, "-o", "b.json", status=2).stderr


def test_a_long_table_is_cut_and_names_stay_text(job):
    b = Written(100)
    for number in range(30):
        b.stack(1 + number, f"f{number}\x1b[2J")
    a = Written(10).stack(1, "main")
    assert "Left out: 11 smaller rows" in diff(job, a, b).stdout
    assert diff(job, a, b, "--all").stdout.count(r"\x1b[2J") == 30
