"""`mpiprof scaling`."""

import json
import re

import pytest

from harness import OPEN_MPI, only
from written import SECOND, Written


def study(job, *arguments):
    return json.loads(job.run(job.mpiprof, "scaling", *arguments, "--format", "json").stdout)


def amdahl(job, ranks):
    """Each rank does 1 s of set-up and its share of 8 s, and communicates for 0.5 s per peer."""
    useful_s, mpi_s = 1 + 8 / ranks, 0.5 * (ranks - 1)
    profile = Written(useful_s + mpi_s, ranks, useful_s=[useful_s] * ranks)
    profile.stack(8 / ranks, "solve").stack(1, "set_up")
    return (profile.site("MPI_Allreduce", "solve", 9, mpi_s) if mpi_s else profile).save(
        job, f"np{ranks}")


def test_strong_scaling_on_paper(job):
    profiles = [amdahl(job, ranks) for ranks in (4, 1, 2)]
    result = study(job, *profiles)
    assert [(run["threads"], run["speedup"]) for run in result["runs"]] == \
        [(1, 1), (2, pytest.approx(9 / 5.5)), (4, 2)]
    largest = result["runs"][-1]
    assert (largest["scaling_efficiency"], largest["computation"]) == (0.5, 0.75)
    assert largest["efficiency"]["mpi_communication"] == pytest.approx(3 / 4.5)
    assert largest["computation"] * largest["efficiency"]["parallel"] == pytest.approx(0.5)
    assert [(cost["name"], cost["function"], cost["excess_s"], cost["times_s"])
            for cost in result["costs"]] == \
        [("MPI_Allreduce", "solve", 6, [0, 1, 6]), (None, "set_up", 3, [1, 2, 4])]
    shown = job.run(job.mpiprof, "scaling", *profiles).stdout
    assert re.search(r"\n +4 +4 +4.50 s +2.00 +50% +np4.json\n", shown)
    assert re.search(r"\nMPI_Allreduce at app.c:9 +6.00 s +33.3% +0 +1.00 s +6.00 s\n", shown)


def test_weak_scaling_on_paper(job):
    small = Written(4, 2).stack(3, "solve").stack(1, "search").save(job, "small")
    large = Written(5, 8).stack(3, "solve").stack(2, "search").save(job, "large")
    result = study(job, "--weak", small, large)
    assert [result["runs"][1][name] for name in ("speedup", "scaling_efficiency", "computation")] \
        == [3.2, 0.8, 0.8]
    assert [(cost["function"], cost["excess_s"]) for cost in result["costs"]] == [("search", 8)]


@pytest.mark.parametrize("options, excess_s, excess_bytes", [
    ([], {"set-up": 3, "halo": 2}, {"table": 3000}), (["--weak"], {"halo": 2}, {})])
def test_regions_and_memory_that_every_rank_repeats(job, options, excess_s, excess_bytes):
    def run(ranks):
        profile = Written(10, ranks).region("solve", 8 / ranks).region("set-up", 1)
        profile.heap(("grid", 1, 8000 // ranks), ("table", 2, 1000))
        return (profile.region("halo", 0.5) if ranks > 1 else profile).save(job, f"np{ranks}")

    profiles = [run(ranks) for ranks in (1, 2, 4)]
    costs = study(job, *options, *profiles)["other_costs"]
    assert {cost["name"]: cost["excess"] for cost in costs if cost["kind"] == "region"} == excess_s
    assert {cost["function"]: cost["excess"] for cost in costs
            if cost["kind"] == "memory_site"} == excess_bytes
    assert only(costs, name="halo")["values"] == [0, 1, 2]
    assert re.search(r"\nhalo +2.00 s +0 +1.00 s +2.00 s\n",
                     job.run(job.mpiprof, "scaling", *options, *profiles).stdout)


def test_a_helper_thread_that_does_little_is_not_counted(job):
    profile = Written(10)
    for thread, useful_ns in [(1, SECOND // 100), (2, 9 * SECOND)]:
        profile.add("threads", **{**profile.tables["threads"][0], "thread": thread, "role": "other",
                                  "useful_ns": useful_ns})
    assert [run["threads"] for run in study(job, profile.save(job), amdahl(job, 1))["runs"]] == \
        [1, 2]


def test_real_runs_name_the_work_that_every_rank_repeats(job, build):
    program = build("annotate/solver.c", OPEN_MPI, "-fopenmp")
    for ranks in (1, 3):
        job.preloaded(*OPEN_MPI.launch(ranks), program, MPIPROF_OUTPUT=f"np{ranks}")
    result = study(job, "np3", "np1")
    assert [(run["ranks"], run["threads"]) for run in result["runs"]] == [(1, 2), (3, 6)]
    assert result["runs"][1]["efficiency"] == job.report("np3")["efficiency"]
    assert only(result["costs"], function="relax")["excess_s"] == pytest.approx(0.2, rel=0.4)


def test_refusals(job):
    whole, part = amdahl(job, 1), Written(1, ranks=2, present=[0]).save(job, "part")
    for count in (1, 17):
        assert "2 to 16" in job.run(job.mpiprof, "scaling", *[whole] * count, status=2).stderr
    assert "lacks some ranks" in job.run(job.mpiprof, "scaling", whole, part, status=1).stderr
    shown = job.run(job.mpiprof, "scaling", *[amdahl(job, ranks) for ranks in range(1, 17)]).stdout
    assert "On 16" in shown and max(map(len, shown.splitlines())) <= 100
