"""`mpiprof merge`."""

import pytest

from harness import OPEN_MPI, only
from written import Written

SITES = "symbols/sites.c"


def merge(job, *profiles, **options):
    return job.run(job.mpiprof, "merge", *profiles, "-o", "sum", **options)


def barriers(report):
    return only(report["mpi"]["functions"], name="MPI_Barrier")["calls"]


def one_rank(job, rank, name):
    return Written(10 + rank, ranks=3, present=[rank]).site("MPI_Barrier", "main", 5, 1).save(
        job, name)


def test_two_runs_and_two_builds_are_summed(job, build):
    for name, flag in [("first", "-O2"), ("second", "-O1")]:
        job.preloaded(*OPEN_MPI.launch(2), build(SITES, OPEN_MPI, flag), MPIPROF_OUTPUT=name)
    runs = [job.report("first"), job.report("second")]
    assert merge(job, "first", "second.json").warnings == []
    total = job.report("sum")
    assert (total["job"]["ranks"], total["job"]["runs"], barriers(total)) == (2, 2, 8)
    for rank in (0, 1):
        assert total["ranks"][rank]["wall_s"] == \
            pytest.approx(sum(run["ranks"][rank]["wall_s"] for run in runs))
    assert {(site["name"], site["line"]) for site in total["mpi"]["sites"]} == \
        {(site["name"], site["line"]) for run in runs for site in run["mpi"]["sites"]}
    assert "the sum of 2 runs" in job.text("sum.txt")

    (warning,) = merge(job, "first", "first.json").warnings
    assert "counts twice" in warning and barriers(job.report("sum")) == 8


def test_ranks_of_one_job_are_united_in_any_order(job):
    parts = [one_rank(job, rank, f"part{rank}") for rank in range(3)]
    merge(job, *parts[:2])
    assert job.report("sum")["job"]["missing_ranks"] == [2]
    job.run(job.mpiprof, "merge", parts[2], "sum", "-o", "stepwise.json")
    merge(job, *parts)
    assert job.text("sum.json") == job.text("stepwise.json")
    total = job.report("sum")
    assert [total["job"][name] for name in ("wall_s", "runs", "missing_ranks")] == [12, 1, []]
    assert barriers(total) == 3 and total["sources"] == []


def test_runs_of_different_sizes_get_a_note(job):
    merge(job, Written(1, ranks=2).save(job, "a"), Written(2, ranks=4).save(job, "b"))
    total = job.report("sum")
    assert [rank["wall_s"] for rank in total["ranks"]] == [3, 3, 2, 2]
    assert "differ in their ranks" in only(total["sources"], name="balance")["reason"]


def with_heap(job, name, peaks):
    profile = Written(1, ranks=len(peaks))
    profile.add("heap_frames", site=1, depth=0, **profile.place("main", 7))
    for rank, peak in enumerate(peaks):
        held = {"rank": rank, "peak_bytes": peak, "live_bytes": peak // 2, "sampled_bytes": 0}
        profile.add("heaps", **held, exact_bytes=1)
        profile.add("heap_sites", **held, site=1, peak_from_step=1, peak_until_step=2,
                    at_peak_bytes=peak, allocated_bytes=peak, blocks=1)
    return profile.save(job, name)


def test_heap_peaks_of_runs_are_not_added(job):
    merge(job, with_heap(job, "a", [100, 40, 6]), with_heap(job, "b", [80, 60, 6]))
    memory = job.report("sum")["memory"]
    assert [rank["peak_bytes"] for rank in memory["ranks"]] == [100, 60, 6]
    site = only(memory["sites"], line=7)
    assert (site["peak_bytes"], site["live_bytes"], site["max_peak_bytes"]) == (166, 83, 100)


def test_folded_runs_keep_their_number_of_ranks(job, build):
    for name, detail in [("a", 1), ("b", 1), ("whole", 64)]:
        job.preloaded(*OPEN_MPI.launch(12), build(SITES, OPEN_MPI), MPIPROF_OUTPUT=name,
                      MPIPROF_DETAIL_RANKS=detail)
    assert job.report("a")["job"]["folded_rank_count"] > 0
    merge(job, "whole", "a", "b")
    total = job.report("sum")
    assert (total["job"]["runs"], barriers(total)) == (3, 3 * 12 * 2)
    assert sum(rank["stands_for"] for rank in total["ranks"]) == 12
    assert sum(row["stands_for"] for row in total["threads"] if row["thread"] == 0) == 12
    assert "as many ranks" in merge(job, "a", Written(1).save(job, "small"), status=1).stderr


def test_refusals_write_nothing(job):
    plain = Written(1).stack(1, "main").save(job, "plain")
    faults = Written(1).stack(1, "main")
    faults.tables["sampling"][0]["event"] = "page-faults"
    old, new = (Written(1, build="/bin/app").site("MPI_Send", "main", line, 1).save(job, f"v{line}")
                for line in (1, 2))
    for profiles, cause in [((plain, faults.save(job, "faults")), "the same event"),
                            ((old, new), "no build ID"), ((plain, "absent"), "cannot open")]:
        assert cause in merge(job, *profiles, status=1).stderr
    for arguments, cause in [([plain], "give -o"), (["-o", "sum"], "give the profiles"),
                             ([old, plain, "-o", plain], "would destroy")]:
        assert cause in job.run(job.mpiprof, "merge", *arguments, status=2).stderr
    assert "cannot write" in job.run(job.mpiprof, "merge", plain, "-o", "no/sum", status=1).stderr
    assert job.files() == ["faults.json", "plain.json", "v1.json", "v2.json"]
