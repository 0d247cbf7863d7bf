"""Time asleep and time with no core, against the program's own clocks and the kernel's sums."""

from statistics import median

import pytest

from harness import MPICH, STATES, only
from ways_in import link_flags

# The program reads its clocks a moment before a region begins, and may lose its core in between.
SLACK_S = 0.002


def measure(job, build, source, mpi, ranks, *arguments, **variables):
    """Gives the report, and each named region with the figures that the program printed for it."""
    program = build(source, mpi, f"-I{job.lib.parent}/include", "-pthread", *link_flags(job))
    outcome = job.run(*mpi.launch(ranks), program, *arguments, **variables)
    report = job.report()
    lines = [line.split() for line in outcome.stdout.splitlines()]
    return report, {name: (only(report["regions"], name=name), *map(float, figures))
                    for name, *figures in lines}


@pytest.mark.parametrize("seed, sample_rate", [(1, None), (2, 0)])
@pytest.mark.alone
def test_each_planted_state_matches_the_program_s_own_clocks(job, build, seed, sample_rate):
    report, parts = measure(job, build, "off_cpu/planted.c", MPICH, 1, seed,
                            MPIPROF_SAMPLE_RATE=sample_rate)
    assert len(parts) == 8
    for name, (region, real_s, cpu_s, queued_s) in parts.items():
        assert sum(region.get(state, 0) for state in STATES) == pytest.approx(region["time_s"])
        assert region["unknown_s"] == 0
        if name == "starved_in_mpi":
            assert region["mpi_s"] == pytest.approx(real_s, rel=0.1)
            continue
        assert region["useful_s"] + region["mpi_s"] == pytest.approx(cpu_s, rel=0.1, abs=SLACK_S)
        # A hypervisor's pauses are time with no core, which the kernel's sum lacks.
        off_s = real_s - cpu_s
        assert region["blocked_s"] + region["cpu_wait_s"] == pytest.approx(off_s, rel=0.1), name
        assert region["cpu_wait_s"] >= 0.9 * queued_s - SLACK_S, name
        if name == "starved":
            assert region["blocked_s"] < off_s - queued_s + SLACK_S and queued_s > 0.01
        else:
            assert region["blocked_s"] == pytest.approx(off_s - queued_s, rel=0.1), name
    thread = only(report["threads"], role="main")
    _, real_s, cpu_s, _ = parts["starved_in_mpi"]
    assert thread["cpu_wait_in_mpi_s"] == pytest.approx(real_s - cpu_s, rel=0.1, abs=SLACK_S)
    assert sum(thread[state] for state in STATES) == pytest.approx(
        report["job"]["wall_s"], abs=1e-7)


def test_what_the_kernel_hides_is_unknown_and_a_stop_hides_a_sleep(job, build):
    report, parts = measure(job, build, "off_cpu/planted.c", MPICH, 1, "hidden")
    hidden, stopped = parts["hidden"][0], parts["stopped"][0]
    assert hidden["unknown_s"] >= 0.039 and hidden["blocked_s"] < SLACK_S
    assert hidden["useful_s"] < SLACK_S
    assert only(report["sources"], name="off_cpu")["status"] == "truncated"
    assert stopped["blocked_s"] < SLACK_S
    assert stopped["useful_s"] == pytest.approx(0.04, rel=0.1)
    assert "healthy" not in job.text()


def test_helpers_that_only_sleep_dilute_nothing(job, build):
    report = job.profile(*MPICH.launch(1), build("off_cpu/helpers.c", MPICH, "-pthread"))
    main, *helpers = report["threads"]
    assert [thread["role"] for thread in helpers] == ["other", "other"]
    assert all(thread["measured_s"] - thread["cpu_wait_s"] - thread["cpu_wait_in_mpi_s"] < 0.02
               for thread in helpers)
    assert report["efficiency"]["parallel"] == pytest.approx(main["useful_s"] / main["measured_s"])


def test_a_main_thread_that_only_waits_for_a_worker_is_a_helper(job, build):
    report = job.profile(*MPICH.launch(1), build("off_cpu/helpers.c", MPICH, "-pthread"), "join")
    assert report["job"]["blocked_s"] == 0
    assert report["job"]["useful_s"] >= 0.15


@pytest.mark.parametrize("timing", [None, "exact"])
@pytest.mark.alone
def test_a_loop_that_only_polls_is_waiting(job, build, mpi, timing):
    report, waits = measure(job, build, "mpi/poll_loops.c", mpi, 2, MPIPROF_TIMING=timing,
                            OMPI_MCA_mpi_yield_when_idle=0)
    ways = {name.split(".")[0] for name in waits}
    assert len(ways) == 11
    for way in ways:
        # A virtual machine may stall for a millisecond and count it as CPU time, which nothing can
        # tell from work. That hits single rounds.
        rounds = [wait for name, wait in waits.items() if name.startswith(f"{way}.")]
        if "work" in way:
            assert median(region["useful_s"] / cpu_s for region, cpu_s in rounds) >= 0.85, way
        else:
            assert median(region["mpi_s"] / region["time_s"] for region, _ in rounds) >= 0.95, way
    napping = waits["work_and_nap.0"][0]
    assert napping["blocked_s"] > napping["mpi_s"]
    in_calls_s = sum(row["time_s"] for row in report["mpi"]["functions"]
                     if not row["outside_run"] and row["name"] != "MPI_Wtime")
    assert report["job"]["mpi_s"] == pytest.approx(in_calls_s, rel=0.01)
