"""The lines where threads slept, against the programs' own clocks."""

import json
import re

import pytest

from harness import MPICH, OPEN_MPI, line_of, only
from test_exports import by_callgrind_annotate, by_pprof, csv_rows, folded_stacks
from user_api import linked_with
from written import SECOND

REASONS, PERIODIC, SERIAL = "sleeps/reasons.c", "sleeps/periodic.cc", "sleeps/serial.c"


def own_times(outcome):
    """How long the program says that it was blocked, by line."""
    return {int(line): float(seconds)
            for line, seconds in re.findall(r"^blocked (\d+) (\S+)$", outcome.stdout, re.MULTILINE)}


def site_at(report, source, marker):
    site = only(report["blocked"]["sites"], line=line_of(source, marker))
    assert site["file"].endswith(source)
    return site


def lines_of(report):
    return {site["line"] for site in report["blocked"]["sites"]}


def assert_sites_add_up(report):
    for thread in report["threads"]:
        parts = [part["time_s"] for site in report["blocked"]["sites"] for part in site["threads"]
                 if (part["rank"], part["thread"]) == (thread["rank"], thread["thread"])]
        assert sum(parts) == pytest.approx(thread["blocked_s"] or 0)


@pytest.mark.parametrize("mpi_, flag", [(OPEN_MPI, "-O0"), (MPICH, "-O2")])
def test_each_reason_has_its_line_in_every_format(job, build, mpi_, flag):
    program = build(REASONS, mpi_, flag, *linked_with(job))
    outcome = job.run(*mpi_.launch(2), program)
    report, truth = job.report(), own_times(outcome)
    assert outcome.warnings == []
    assert only(report["sources"], name="sleeps")["status"] == "measured"
    for marker, reason in {"lock": "lock", "pipe": "pipe", "child": "child", "poll": "sleep",
                           "sleep": "sleep"}.items():
        site = site_at(report, REASONS, marker)
        assert (site["reason"], site["estimated"]) == (reason, True)
        assert site["time_s"] == pytest.approx(truth[site["line"]], rel=0.1)
        assert (site["over_ranks"]["max_rank"], site["over_ranks"]["min_s"]) == (0, 0)
    assert not lines_of(report) & {line_of(REASONS, "stopped"), line_of(REASONS, "reset")}
    assert_sites_add_up(report)
    nap = site_at(report, REASONS, "sleep")
    assert nap["time_s"] == pytest.approx(only(report["regions"], name="nap")["blocked_s"])

    assert re.search(rf"reasons\.c:{line_of(REASONS, 'lock')} .* lock or condition +~",
                     job.full_text())
    row = only(csv_rows(job), kind="blocked_site", line=str(nap["line"]))
    assert (row["name"], float(row["time_s"])) == ("sleep", pytest.approx(nap["time_s"]))
    source = json.loads(job.run(job.mpiprof, "annotate", "profile", "--format", "json").stdout)
    lines = only(source["files"], file=nap["file"])["lines"]
    assert only(lines, line=nap["line"])["blocked_s"] == nap["time_s"]

    in_poll_s = site_at(report, REASONS, "poll")["time_s"]
    folded = folded_stacks(job)
    assert folded[("main", "sleep_for_each_reason", "nap_with_array", "[blocked]")] == \
        pytest.approx(in_poll_s * 1e6, abs=1)
    assert folded[("[no core]",)] == pytest.approx(
        sum(thread["cpu_wait_s"] for thread in report["threads"]) * 1e6, abs=1)
    blocked_s = sum(site["time_s"] for site in report["blocked"]["sites"])
    assert only(report["samples"]["tree"], function="nap_with_array")["waiting_s"] >= in_poll_s
    if mpi_ is OPEN_MPI:
        assert by_pprof(job, "real")["[blocked]"][0] == round(blocked_s * SECOND)
    else:
        assert by_callgrind_annotate(job, "real_ns")["???:[blocked]"] == round(blocked_s * SECOND)
        assert "???:[blocked]" not in {name for name, cost
                                       in by_callgrind_annotate(job, "cpu_ns").items() if cost}


def test_a_killed_job_keeps_its_lines(job, build):
    program = build(REASONS, MPICH, "-O2", *linked_with(job))
    outcome = job.run(job.mpiprof, "run", program, "killed", status=None, MPIPROF_SAMPLE_RATE=0)
    report = job.report()
    assert report["job"]["end"] == "incomplete"
    lock = site_at(report, REASONS, "lock")
    assert lock["time_s"] == pytest.approx(own_times(outcome)[lock["line"]], rel=0.15)
    last = site_at(report, REASONS, "killed")
    assert last["reason"] == "signal" and 0.5 < last["time_s"] < 1.1
    assert_sites_add_up(report)


def test_a_stop_of_the_process_is_blamed_on_no_line(job, build):
    source = "sleeps/stopped.c"
    job.run(job.mpiprof, "run", build(source, "gcc", "-pthread"))
    report = job.report()
    stop = only(report["blocked"]["sites"], reason="stopped")
    assert stop["line"] is None
    assert 0.7 < stop["time_s"] < report["job"]["wall_s"] - 0.05
    assert site_at(report, source, "nap")["time_s"] < report["job"]["wall_s"] - 0.7
    assert "the process was stopped" in " ".join(job.text().split())
    assert_sites_add_up(report)


def test_a_periodic_program_on_one_core(job, build):
    """A monitor that came late, or in step, would favour one of the two sleeps. At the program's
    real-time priority it never interrupts the work, and no other process holds it up."""
    if job.run("chrt", "--fifo", "1", "true", status=None).status != 0:
        pytest.skip("real-time priority is not allowed")
    outcome = job.run("chrt", "--fifo", "1", job.mpiprof, "run",
                      build(PERIODIC, "g++", "-O0", "-pthread"))
    report, truth = job.report(), own_times(outcome)
    for marker in "short", "long":
        site = site_at(report, PERIODIC, marker)
        assert site["function"] == "main"
        # Some 500 looks divide the total to within 1.7% of it. Counting the late ones moves 17%.
        assert site["time_s"] == pytest.approx(truth[site["line"]], abs=0.08 * sum(truth.values()))


@pytest.mark.parametrize("flags", [(), ("-fopenmp",)], ids=["serial", "openmp"])
def test_a_program_with_one_thread_keeps_it_and_has_its_lines(job, build, flags):
    outcome = job.run(job.mpiprof, "run", build(SERIAL, "gcc", *flags), OMP_WAIT_POLICY="passive")
    report, truth = job.report(), own_times(outcome)
    assert "threads 1\n" in outcome.stdout
    for marker in "sleep", "child":
        site = site_at(report, SERIAL, marker)
        assert site["reason"] == marker
        # The call's time includes any wait for a core as it ends.
        waited_s = report["threads"][0]["cpu_wait_s"]
        assert 0.98 * truth[site["line"]] < site["time_s"] < 1.02 * truth[site["line"]] + waited_s
    unseen = only(report["blocked"]["sites"], line=None, reason=None)
    assert 0.098 - waited_s < only(unseen["threads"], thread=0)["time_s"]
    assert "(no place)" in job.full_text()
    assert_sites_add_up(report)

    folded = folded_stacks(job)
    in_io_us = sum(us for stack, us in folded.items() if stack[-1] == "[file I/O]")
    assert in_io_us >= report["threads"][0]["io_s"] * 1e6 - len(folded)
    assert folded["main", "write_and_sync", "[file I/O]"] > 40_000
    assert only(report["samples"]["states"], state="profiler")["self_s"] < 0.04
    if flags:
        worker = site_at(report, SERIAL, "worker")
        assert worker["time_s"] == pytest.approx(truth[worker["line"]], rel=0.1)
        assert only(worker["threads"], thread=1)
        assert folded["main", "nap_in_team", "[blocked]"] == pytest.approx(
            worker["time_s"] * 1e6, abs=1)


def test_more_threads_than_a_round_takes_and_a_page_fault(job, build):
    source = "sleeps/many.c"
    truth = own_times(job.run(build(source, "gcc", *linked_with(job))))
    report = job.report()
    crowd = site_at(report, source, "crowd")
    assert len(crowd["threads"]) == 300 and crowd["time_s"] == pytest.approx(300 * 1.5, rel=0.1)
    if not truth:
        pytest.skip("userfaultfd() is not allowed, so the page fault went untested")
    fault = site_at(report, source, "fault")
    assert fault["reason"] == "page_fault"
    assert fault["time_s"] == pytest.approx(truth[fault["line"]], rel=0.1)


def test_sleepers_that_exit_unload_and_fork(job, build):
    source = "sleeps/churn.c"
    library = build(source, "gcc", "-shared", "-fPIC", "-DLIBRARY", *linked_with(job)[:1])
    outcome = job.run(build(source, "gcc", *linked_with(job)), library)
    assert (outcome.stdout, outcome.warnings) == ("done\n", [])
    report = job.report()
    assert site_at(report, source, "library")["reason"] == "sleep"
    assert_sites_add_up(report)


@pytest.mark.parametrize("rate", [250, 0])
def test_threads_with_no_ledger_wait_for_a_core(job, build, rate):
    outcome = job.preloaded(build("sleeps/crowded.c", MPICH), MPIPROF_SAMPLE_RATE=rate)
    others = [thread for thread in job.report()["threads"] if thread["role"] == "other"]
    truth = sorted(float(seconds) for seconds in re.findall(r"queued (\S+)", outcome.stdout))
    assert len(truth) == 2 and truth[0] > 0.05
    assert sorted(thread["cpu_wait_s"] for thread in others) == pytest.approx(truth, rel=0.1)
    for thread in others:
        assert thread["useful_s"] == pytest.approx(0.1, abs=0.03)
        assert thread["measured_s"] == pytest.approx(
            thread["useful_s"] + thread["cpu_wait_s"], abs=0.01)


@pytest.mark.parametrize("refused, named", [
    ([], None), (["close_range"], None), (["close_range", "unshare"], "unshare()"),
    (["process_vm_readv"], "process_vm_readv()")])
def test_the_monitor_gives_way_to_the_kernel_and_the_program(job, build, refused, named):
    source = "sleeps/hidden.c"
    job.run(job.mpiprof, "run", build(source, "gcc"), *refused)
    report = job.report()
    status = only(report["sources"], name="sleeps")
    assert report["threads"][0]["blocked_s"] > 0.19
    assert_sites_add_up(report)
    if named:
        assert status["status"] == "unavailable" and named in status["reason"]
        assert lines_of(report) == {None}
    else:
        assert site_at(report, source, "sleep")["time_s"] > 0.18
