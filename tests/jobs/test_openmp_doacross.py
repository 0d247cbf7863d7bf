"""The wait of `ordered depend(sink:)` is waiting, at its line."""

from harness import only
from openmp import near, on_libomp

SOURCE = "doacross.c"


def test_waits_agree_with_the_programs_clock(omp):
    run = omp.run(SOURCE)
    slow, hot = run.construct("ordered", "slow"), run.construct("ordered", "hot")
    assert (slow["wait_s"], slow["estimated"]) == (near(run.printed["waited"]), False)
    assert hot["estimated"] and hot["count"] >= 100000
    # The first row's waits, which are for nothing, are calls only in clang's code.
    most_s = run.printed["row"] if omp.is_libgomp else run.row("regions", "hot_loop")["elapsed_s"]
    assert 0.9 * run.printed["stall"] < hot["wait_s"] < 1.05 * most_s
    assert run.openmp["program"]["synchronisation_s"] > 0.99 * (slow["wait_s"] + hot["wait_s"])
    assert run.total("openmp_wait_s") > 0.99 * (slow["wait_s"] + hot["wait_s"])

    sampled = {row["state"]: row["self_s"] for row in run.report["samples"]["states"]}
    assert sampled["openmp_wait"] > sampled.get("useful", 0) or not omp.is_libgomp

    assert run.printed["total"] == 4 + 8 and run.construct("ordered", "eight")["count"] >= 128
    source = only(run.report["sources"], name="openmp")
    assert source["status"] == ("truncated" if omp.is_libgomp else "measured")


@on_libomp
def test_as_a_tool_that_libomp_loads(omp):
    run = omp.run(SOURCE, LD_PRELOAD=None, OMP_TOOL_LIBRARIES=omp.job.libompprof)
    assert run.construct("ordered", "slow")["wait_s"] == near(run.printed["waited"])
