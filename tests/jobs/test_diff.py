"""`mpiprof diff`."""

import json
import re

import pytest

from harness import OPEN_MPI, PROGRAMS, SOURCE_ROOT, line_of, only
from written import Written, ns

SOLVER = "annotate/solver.c"


def diff(job, a, b, *options, **expected):
    return job.run(job.mpiprof, "diff", a.save(job, "a"), b.save(job, "b"), *options, **expected)


def changes(job, a, b):
    return json.loads(diff(job, a, b, "--format", "json").stdout)["changes"]


def other_changes(job, a, b, kind):
    rows = json.loads(diff(job, a, b, "--format", "json").stdout)["other_changes"]
    return [row for row in rows if row["kind"] == kind]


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


def old_and_new(job):
    """One run twice: as a profile that has 6 s of I/O and sleep in useful time, and 1 s between
    polls, and as one that tells them apart."""
    old = Written(10, useful_s=[9]).site("MPI_Test", "poll", 5, 1).stack(2, "solve")
    old.add("mpi_waits", name="MPI_Test", module="b1", offset=1, rank=0, role="receive",
            manner="spun", least_bytes=0, calls=0, time_ns=ns(1), between_ns=ns(1), bytes=0)
    job.run(job.mpiprof, "merge", old.save(job, "old"), "-o", "upgraded")
    new = json.loads(job.text("upgraded.json"))
    new["sources"] = [{"name": name, "status": "measured", "ranks": 1}
                      for name in ("io", "off_cpu")]
    new["thread_states"] = [{"rank": 0, "thread": 0, "state": state, "time_ns": ns(seconds)}
                            for state, seconds in dict(useful=2, mpi=2, io=4, blocked=2).items()]
    new["mpi_calls"][0]["time_ns"] = ns(2)
    new["mpi_waits"][0].update(time_ns=ns(2), between_ns=0)
    (job.folder / "new.json").write_text(json.dumps(new))


def test_states_that_were_not_measured_are_null(job):
    old_and_new(job)
    old, new = job.report("old.json"), job.report("new.json")
    for field, seconds in dict(io_s=4, blocked_s=2, cpu_wait_s=0, cpu_wait_in_mpi_s=0).items():
        for report, expected in [(old, None), (new, seconds)]:
            rows = [report["job"], *report["ranks"], *report["threads"]]
            assert [row[field] for row in rows] == [expected] * 3
    assert (old["efficiency"]["activity"], new["efficiency"]["activity"]) == (None, 0.25)


def test_a_newer_meaning_of_useful_time_is_no_change(job):
    old_and_new(job)
    result = json.loads(job.run(job.mpiprof, "diff", "old", "new", "--format", "json").stdout)
    for side in "ab":
        assert [result[side][field] for field in ("useful_s", "mpi_s", "io_s")] == [8, 2, None]
    assert [row["change_s"] for row in result["changes"]] == [0, 0]
    assert "not every run measured" in job.run(job.mpiprof, "diff", "old", "new").stdout

    study = json.loads(job.run(job.mpiprof, "scaling", "old", "new", "--format", "json").stdout)
    assert [(run["computation"], run["efficiency"]["parallel"]) for run in study["runs"]] == [
        (1, 0.8)] * 2

    job.run(job.mpiprof, "merge", "old", "new", "-o", "both")
    both = job.report("both.json")
    assert [both["job"][field] for field in ("useful_s", "mpi_s", "io_s")] == [16, 4, None]
    only(both["sources"], name="io", status="unavailable")


def late(extra_s, line=20, work_s=4, ranks=2, last=0, **options):
    """One rank works longer than the others, which wait for it in one collective."""
    profile = Written(work_s + extra_s, ranks,
                      useful_s=[work_s + extra_s * (rank == last) for rank in range(ranks)],
                      **options)
    place = profile.place("step", line)
    for rank in range(ranks):
        shared = dict(name="MPI_Barrier", **place, rank=rank, calls=10,
                      time_ns=ns(extra_s * (rank != last)))
        profile.add("mpi_calls", **shared, thread=0, timed_calls=10, bytes_sent=0, bytes_received=0)
        profile.add("mpi_waits", **shared, role="collective", manner="blocked", peer=0, size=ranks,
                    least_bytes=0, between_ns=0, bytes=0)
    return profile


def opening(job, a, b):
    """The JSON, and the text above the first table on one line. Both have the same summary."""
    result = json.loads(diff(job, a, b, "--format", "json").stdout)
    text = " ".join(diff(job, a, b).stdout.split("\nWall time, ")[0].split())
    assert result["summary"] in text
    return result, text


def test_it_opens_with_what_changed_and_why(job):
    result, text = opening(job, late(4), late(0, work_s=6))
    assert result["summary"] == (
        "B's run is faster: 6.00 s against A's 8.00 s, which is 2.00 s less (-25.0%). The mean "
        "thread spends 2.00 s less in MPI, mostly in MPI_Barrier at app.c:20. Parallel efficiency "
        "rose from 75.0% to 100.0%, as MPI balance rose from 75.0% to 100.0%.")
    assert [result[side]["efficiency"]["parallel"] for side in "ab"] == [0.75, 1]
    (finding,) = result["findings"]
    assert (finding["change"], finding["line"], finding["b"]) == ("gone", 20, None)
    assert finding["a"]["gain_s"] == pytest.approx(2, rel=0.01)
    assert re.search(r"Findings Gone .* would save 2.00 s in A", text)
    assert opening(job, late(0, work_s=6), late(4))[0]["findings"][0]["change"] == "new"


@pytest.mark.parametrize("extra_s, change", [(1, "smaller"), (4.2, "same"), (8, "larger")])
def test_a_finding_is_followed_across_a_rebuild(job, extra_s, change):
    (finding,) = opening(job, late(4), late(extra_s, line=31, build="b2"))[0]["findings"]
    assert (finding["change"], finding["a"]["line"], finding["b"]["line"]) == (change, 20, 31)


def test_a_wait_for_another_rank_is_another_finding(job):
    findings = opening(job, late(4), late(2, last=1))[0]["findings"]
    assert [(row["change"], row["title"][:6]) for row in findings] == [("gone", "Rank 0"),
                                                                       ("new", "Rank 1")]


def test_noise_is_no_change(job):
    result, text = opening(job, late(0.27), late(0.22))
    assert result["wall_within_noise"] and "about as long" in text and "about the same" in text
    assert "mean thread" not in text and "faster" not in text
    assert [(row["change"], row["within_noise"]) for row in result["findings"]] == [("gone", True)]


def test_the_mean_thread_explains_a_run_on_more_ranks(job):
    result, text = opening(job, late(0, work_s=8), late(2, work_s=4, ranks=4))
    changed = {row["state"]: row["change_s"] for row in result["mean_thread"] if row["change_s"]}
    assert changed == {"useful": -3.5, "mpi": 1.5} and result["wall_change_s"] == -2
    assert "3.50 s less in useful work; 1.50 s more in MPI" in text
    assert "B has 4 threads and A has 2. Summed over them, useful work went from 16.0 s to " \
        "18.0 s." in text


def test_a_rank_that_finishes_early_is_part_of_the_change(job):
    uneven = Written(10, ranks=2)
    uneven.tables["ranks"][1]["wall_ns"] = uneven.tables["threads"][1]["useful_ns"] = ns(4)
    assert "spends 3.00 s less finished while" in opening(job, uneven, Written(7, ranks=2))[1]


@pytest.mark.parametrize("end, present", [("incomplete", None), ("dump", None), ("finalize", [0])])
def test_a_part_of_a_job_is_not_faster_and_has_fixed_nothing(job, end, present):
    part = Written(1, ranks=2, present=present)
    part.tables["job"][0]["end"] = end
    result, text = opening(job, late(4), part)
    assert result["summary"] == "B is not of a whole job, so the times do not show which is faster."
    assert [row["change"] for row in result["findings"]] == ["unknown"]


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


def test_named_regions_are_compared(job):
    a = Written(10, ranks=2).region("solve", 4).region("output", 2).region("set-up", 1)
    b = Written(10, ranks=2).region("output", 0.5, 3).region("set-up", 1).region("mesh", 1)
    assert [(row["name"], row["figure"], row["change"])
            for row in other_changes(job, a, b, "region")] == [
        ("solve", "time_s", -8), ("output", "time_s", -3), ("mesh", "time_s", 2),
        ("set-up", "time_s", 0)]
    shown = diff(job, a, b).stdout
    assert re.search(r"\noutput +4.00 s +1.00 s +-3.00 s +-75.0% +count 2 to 6\n", shown)
    assert "set-up" not in shown


def test_the_heap_is_compared_by_line_across_a_rebuild(job):
    a = Written(10, ranks=2).heap(("grid", 10, 4096), ("halo", 30, 1001))
    b = Written(10, ranks=2, build="b2").heap(("grid", 15, 1024), ("halo", 35, 1000))
    assert [(row["function"], row["a"]["line"], row["a"]["value"], row["b"]["line"], row["change"])
            for row in other_changes(job, a, b, "memory_site")] == [
        ("grid", 10, 8192, 15, -6144), ("halo", 30, 2002, 35, -2)]
    assert [row["change"] for row in other_changes(job, a, b, "memory")] == [-6146]
    assert re.search(r"\ngrid \(app.c:15\) +8.00 KiB +2.00 KiB +-6.00 KiB +-75.0% +was line 10\n",
                     diff(job, a, b).stdout)


def test_a_heap_that_one_side_did_not_track_is_no_change(job):
    a, b = Written(10).heap(("grid", 10, 4096)), Written(10)
    for sides in ((a, b), (b, a)):
        assert other_changes(job, *sides, "memory_site") == []
        assert diff(job, *sides).stdout.count("the figures of memory are left out") == 1


def test_a_variable_that_dropped_off_the_list_is_no_change(job):
    a, b = (Written(10).heap(("f", 1, 1)).add("static_data", module="b1", bytes=10**6)
            .add("variables", module="b1", address=8, name="grid", bytes=size)
            for size in (2048, 4096))
    a.add("variables", module="b1", address=16, name="small", bytes=1024)
    assert [row["change"] for row in other_changes(job, a, b, "memory_variable")] == [2048]


def test_only_the_counters_of_both_sides_are_compared(job):
    a, b = Written(10).counters(cycles=500, faults=7), Written(10).counters(cycles=499, misses=9)
    assert [(row["figure"], row["change"]) for row in other_changes(job, a, b, "counter_job")] == [
        ("cycles", -1)]


def test_a_merge_adds_regions_but_not_peaks(job):
    def run(time_s, size):
        return Written(10).region("solve", time_s).heap(("grid", 10, size))

    job.run(job.mpiprof, "merge", run(2, 100).save(job, "a"), run(4, 300).save(job, "b"), "-o", "m")
    rows = json.loads(job.run(job.mpiprof, "diff", "m", "a", "--format=json").stdout)
    region, line = (only(rows["other_changes"], kind=kind) for kind in ("region", "memory_site"))
    assert (region["a"]["value"], line["a"]["value"], line["a"]["calls"]) == (3, 300, 1)


def test_exact_calls_of_real_runs(job):
    (job.folder / "steps.c").write_text(
        "#include <stdlib.h>\nvoid step(void) {}\n"
        "int main(int c, char **v) { for (int n = atoi(v[1]); n--;) step(); }\n")
    job.run("gcc", "-g", "-finstrument-functions", "steps.c", "-o", "steps")
    for name, steps in (("a", 300), ("b", 700)):
        job.run(job.mpiprof, "run", "--calls", "-o", name, "./steps", steps)
    rows = json.loads(job.run(job.mpiprof, "diff", "a", "b", "--format=json").stdout)
    step = only(rows["other_changes"], kind="counted_function", function="step")
    assert (step["a"]["calls"], step["b"]["calls"]) == (300, 700)


def test_other_views_of_mpi_s_time_need_all(job):
    a, b = sends((10, 1), (20, 1)), sends((10, 1))
    assert "MPI functions" not in diff(job, a, b).stdout
    assert re.search(r"\nMPI_Send +2.00 s +1.00 s +-1.00 s", diff(job, a, b, "--all").stdout)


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
