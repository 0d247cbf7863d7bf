"""Exact waits and the critical path of traces that are written by hand."""

import csv
import json
import random
import shutil

import pytest

from harness import only
from written_trace import (COMPLETE, POST, PROBE, RECEIVE, SEND, USEFUL, WrittenTrace, operation)


def view(job, *options):
    return job.run(job.mpiprof, "report", "profile.json", *options).stdout


def analysed(job, trace, *options):
    trace.save(job)
    report = json.loads(view(job, "--format", "json", *options))
    assert report["exact_waits"]["problem"] is None
    return report["exact_waits"], report["critical_path"]


def words(job, *options):
    return " ".join(view(job, *options).split())


def by_late(waits):
    return {(row["name"][4:], row["cause"], row["late_rank"]): row["wait_s"]
            for row in waits["late_ranks"]}


def by_late_thread(waits):
    return {(row["name"], row["cause"], row["late_thread"]): row["wait_s"]
            for row in waits["late_threads"]}


def parts(path):
    return {(row["name"], row["rank"]): row["time_s"] for row in path["function_ranks"]}


def chain():
    """Rank 0 holds up rank 1, which holds up rank 2, which is last at a reduction."""
    trace = WrittenTrace(10, 3)
    trace.thread(0).work(3, "read").send(3.25, 1).work(4, "solve").collective("Allreduce", 9)
    trace.thread(1).work(1, "solve").receive(3.5, 0).work(5.5, "solve").send(5.75, 2)
    trace.thread(1).collective("Allreduce", 9)
    trace.thread(2).receive(6, 1, line=2).work(8.5, "solve", "smooth").collective("Allreduce", 9)
    trace.thread(0).work(10, "write").finalize()
    trace.thread(1).finalize()
    trace.thread(2).finalize()
    return trace


def test_a_chain_of_late_ranks(job):
    waits, path = analysed(job, chain())
    assert by_late(waits) == {("Recv", "late_sender", 0): 2, ("Recv", "late_sender", 1): 5.5,
                              ("Allreduce", "late_member", 2): 4.5 + 2.75}
    assert [(row["wait_s"], row["caused_s"]) for row in waits["ranks"]] == [
        (4.5, 2), (2 + 2.75, 5.5), (5.5, 7.25)]
    assert (waits["wait_s"], waits["mpi_s"], waits["unjudged_s"]) == (14.75, 17.75, 0)
    reduction = only(waits["sites"], name="MPI_Allreduce")
    assert (reduction["waits"], reduction["waiting_rank"], reduction["late_rank"]) == (2, 0, 2)
    assert only(waits["sites"], line=2)["wait_s"] == 5.5
    assert parts(path) == {("read", 0): 3, ("MPI_Recv", 1): 0.5, ("solve", 1): 2,
                           ("MPI_Recv", 2): 0.5, ("smooth", 2): 2.5, ("MPI_Allreduce", 0): 0.5,
                           ("write", 0): 1}
    assert path["time_s"] == path["run_s"] == 10
    assert [row["time_s"] for row in path["ranks"]] == [4.5, 2.5, 3]
    solve = only(path["functions"], name="solve")
    assert (solve["line"], solve["main_rank"], solve["mean_s"]) == (2, 1, (0.75 + 3) / 3)


def test_every_format_has_the_tables(job):
    chain().save(job)
    text = words(job)
    assert "read app.c:2 3.00 s 30.0% 1.00 s 0 (100.0%)" in text
    assert "MPI_Recv app.c:2 late sender 5.50 s 1 (100.0%) 1 2 (100.0%)" in text
    rows = list(csv.DictReader(view(job, "--format", "csv").splitlines()))
    assert float(only(rows, kind="critical_path_function", name="smooth")["time_s"]) == 2.5
    assert float(only(rows, kind="exact_wait_site", name="MPI_Allreduce")["wait_s"]) == 7.25
    page = view(job, "--format", "html")
    assert "critical_path.functions" in page and "late_member" in page


def test_one_rank_has_its_own_waits_and_its_part_of_the_path(job):
    waits, path = analysed(job, chain(), "--rank", "1")
    assert by_late(waits) == {("Recv", "late_sender", 0): 2, ("Allreduce", "late_member", 2): 2.75}
    assert parts(path) == {("MPI_Recv", 1): 0.5, ("solve", 1): 2}
    assert path["time_s"] == 10 and "ranks" not in path and "ranks" not in waits


def test_a_missing_trace_is_said_to_be_and_the_rest_is_shown(job):
    chain().save(job)
    shutil.rmtree(job.folder / "profile.trace")
    report = job.report()
    assert report["critical_path"] is None and report["exact_waits"]["wait_s"] is None
    assert "are not known The reason is that the trace of this profile is not in" in words(job)


def test_late_receivers_and_a_receiver_that_is_outside_mpi(job):
    trace = WrittenTrace(9, 2)
    sender, receiver = trace.thread(0), trace.thread(1)
    sender.send(0.25, 1).send(3.5, 1)
    receiver.work(1, "a").receive(1.25, 0).work(3, "a").receive(3.5, 0)
    receiver.call("Irecv", 3.75, operation(POST, 0, request=1)).work(8, "b")
    sender.work(4, "c").send(8.5, 1).work(9, "c").finalize()
    receiver.call("Wait", 8.5, operation(RECEIVE, 0, request=1)).finalize()
    waits, path = analysed(job, trace)
    assert by_late(waits) == {("Send", "late_receiver", 1): 2.75, ("Send", "late_progress", 1): 4}
    assert only(path["functions"], name="b")["time_s"] == 4.25


def test_a_wait_for_several_is_for_the_last(job):
    trace = WrittenTrace(5, 3)
    trace.thread(0).call("Irecv", 0, operation(POST, 1, request=1))
    trace.thread(0).call("Irecv", 0, operation(POST, 2, request=2)).work(1, "a")
    trace.thread(0).call("Waitall", 5, operation(RECEIVE, 1, request=1),
                         operation(RECEIVE, 2, request=2)).finalize()
    trace.thread(1).work(4, "a").send(4.25, 0).finalize()
    trace.thread(2).work(2, "a").send(2.25, 0).finalize()
    waits, path = analysed(job, trace)
    assert by_late(waits) == {("Waitall", "late_sender", 1): 3}
    assert parts(path) == {("a", 1): 4, ("MPI_Waitall", 0): 1}


def test_rooted_and_nonblocking_collectives(job):
    trace = WrittenTrace(12, 3)
    root, early, late = (trace.thread(rank) for rank in range(3))
    root.work(2, "a").collective("Bcast", 2.25, 0).collective("Reduce", 6.25, 0)
    early.collective("Bcast", 2.25, 0).collective("Reduce", 2.5, 0)
    late.work(3, "a").collective("Bcast", 3.25, 0).work(6, "a").collective("Reduce", 6.25, 0)
    root.collective("Iallreduce", 6.25, request=1).work(8, "a")
    early.work(11, "a").collective("Iallreduce", 11, request=1)
    late.collective("Iallreduce", 6.25, request=1).work(11.5, "a")
    for thread in root, early, late:
        thread.call("Wait", 11.5 if thread is late else 11.25, operation(COMPLETE, request=1))
    root.work(12, "a").finalize()
    early.finalize()
    late.finalize()
    waits, path = analysed(job, trace)
    assert by_late(waits) == {("Bcast", "late_root", 0): 2, ("Reduce", "early_root", 2): 3.75,
                              ("Wait", "late_member", 1): 3}
    assert [row["time_s"] for row in path["ranks"]] == [3, 9, 0]


@pytest.mark.parametrize("manner, last_polls, wait_s",
                         [("spun", 10**6, 2.5), ("polled", 10**6, 0), ("polled", 10, 1)])
def test_a_loop_waits_if_it_only_polls(job, manner, last_polls, wait_s):
    trace = WrittenTrace(5, 2).polling("Iprobe", manner)
    trace.thread(0).work(1, "a").polls("Iprobe", 2, 10**6).work(2.5, "a").idle(3)
    trace.thread(0).polls("Iprobe", 4, last_polls)
    trace.thread(0).call("Iprobe", 4.25, operation(PROBE, 1)).receive(5, 1).finalize()
    trace.thread(1).work(4, "b").send(4.125, 0).finalize()
    waits, path = analysed(job, trace)
    assert waits["wait_s"] == wait_s
    assert path["ranks"][1]["time_s"] == (4 if wait_s else 0)


def test_a_skewed_clock_is_put_right(job):
    trace = WrittenTrace(4, 2)
    trace.thread(1).skew_s = -0.5
    trace.thread(0).work(2, "a").send(2, 1).receive(4, 1).finalize()
    trace.thread(1).work(1, "b").receive(2, 0).work(3.75, "b").send(3.75, 0).finalize()
    waits, _ = analysed(job, trace)
    assert waits["clock_shift_s"] == 0.5
    assert by_late(waits) == {("Recv", "late_sender", 0): 1, ("Recv", "late_sender", 1): 1.75}


def test_dropped_events_are_left_out(job):
    trace = WrittenTrace(9, 2)
    sender, receiver = trace.thread(0), trace.thread(1)
    sender.work(1, "a").send(2, 1).drop(6).call("Comm_rank", 6).work(9, "a").send(9, 1).finalize()
    for until in 2, 3, 6, 9:
        receiver.receive(until, 0)
    receiver.finalize()
    waits, path = analysed(job, trace)
    assert (waits["wait_s"], waits["unjudged_s"], waits["unpaired"]) == (1 + 3, 4, 2)
    assert (path["time_s"], path["run_s"], path["gap_from_s"], path["gap_to_s"]) == (5, 9, 2, 6)
    assert "It leaves out 2.00 s to 6.00 s, since events were dropped" in words(job)
    assert "Another 4.00 s may have been" in words(job)


def test_a_hang_is_not_put_down_to_any_rank(job):
    trace = WrittenTrace(60, 2)
    trace.thread(0).work(2, "a").send(2, 1).enter("MPI_Recv")
    trace.thread(1).receive(2, 0).work(3, "b").enter("MPI_Recv")
    waits, path = analysed(job, trace)
    assert (waits["wait_s"], waits["unjudged_s"]) == (2, 58 + 57)
    assert parts(path) == {("a", 0): 2, ("b", 1): 1}
    assert (path["time_s"], path["run_s"]) == (3, 60)
    assert "It ends at 3.00 s. From then on, every rank was waiting in MPI." in words(job)


def test_a_fence_is_not_said_to_be_free_of_waiting(job):
    trace = WrittenTrace(3, 2)
    trace.thread(0).call("Win_fence", 3).finalize()
    trace.thread(1).work(2, "a").call("Win_fence", 3).finalize()
    waits, path = analysed(job, trace)
    assert (waits["wait_s"], waits["unjudged_s"], path["unjudged_s"]) == (0, 4, 3)
    assert "before those it may be on the wrong rank" in words(job)


def test_sleep_on_the_path_is_not_given_to_the_sampled_code(job):
    trace = WrittenTrace(5, 2)
    trace.thread(0).work(1, "a").idle(5).send(5, 1).finalize()
    trace.thread(1).receive(5, 0).finalize()
    assert parts(analysed(job, trace)[1]) == {("a", 0): 1, (None, 0): 4}


def test_barriers_and_locks_lead_the_path_through_the_workers(job):
    trace = WrittenTrace(10, 1)
    main, second, third = (trace.thread(0, number) for number in range(3))
    main.work(1, "serial").region(True).work(2, "a").wait("barrier", 4)
    second.idle(1).region(False).work(4, "slow").wait("barrier", 4)
    third.idle(1).region(False).work(3, "a").wait("barrier", 4.25)
    main.enter("critical", 1, USEFUL, False).work(6, "guarded").leave().wait("parallel", 9).leave()
    second.wait("parallel", 9).leave()
    third.work(5, "a").wait("critical", 6).enter("critical", 1, USEFUL, False).work(9, "guarded")
    third.leave().wait("parallel", 9).leave()
    main.work(10, "serial")
    waits, path = analysed(job, trace)
    assert by_late_thread(waits) == {("barrier", "late_thread", 1): 2 + 1,
                                     ("critical", "held_lock", 0): 1,
                                     ("parallel", "late_thread", 2): 3 + 5}
    assert parts(path) == {("serial", 0): 2, ("slow", 0): 3, ("guarded", 0): 5}
    assert only(path["functions"], name="slow")["mean_s"] == 1


def test_a_stop_is_not_on_the_path(job):
    trace = WrittenTrace(9, 2)
    trace.tables["ranks"][0]["unprofiled_ns"] = 5 * 10**9
    trace.thread(0).work(1, "a").idle(6).work(9, "b").send(9, 1).finalize()
    trace.thread(1).idle(7).receive(9, 0).finalize()
    waits, path = analysed(job, trace)
    assert parts(path) == {("a", 0): 1, ("b", 0): 3} and waits["wait_s"] == 2
    assert "The profile was stopped or reset" in words(job)


def test_a_task_in_a_barrier_makes_its_thread_late(job):
    trace = WrittenTrace(6, 1)
    main, worker = trace.thread(0, 0), trace.thread(0, 1)
    main.region(True).work(2, "create").wait("parallel", 6).leave()
    worker.region(False).enter("parallel", 1, 2).idle(1).enter("task", 1, USEFUL).work(6, "run")
    worker.leave().leave().leave()
    waits, path = analysed(job, trace)
    assert by_late_thread(waits) == {("parallel", "late_task", 0): 1,
                                     ("parallel", "late_thread", 1): 4}
    assert parts(path) == {("create", 0): 1, ("run", 0): 5}


def simulated(seed):
    """A random job with no costs but work. Gives the waits and the path's work as they arose."""
    chance = random.Random(seed)
    trace = WrittenTrace(1000, chance.randint(2, 6))
    threads = [trace.thread(rank) for rank in trace.ranks]
    caused_s, behind = [0] * len(threads), [[] for _ in threads]
    for step in range(16):
        for thread in threads:
            # No two sums of these are equal, so nothing comes at once.
            work_s = chance.randint(1, 8) + chance.randint(1, 2**9) / 2**9 * 1e-3
            thread.idle(round(thread.now_s + work_s, 9))
            behind[thread.rank] = [*behind[thread.rank], (thread.rank, work_s)]
        group = threads if chance.random() < 0.3 else chance.sample(threads, 2)
        last = max(group, key=lambda thread: thread.now_s)
        for thread in group:
            caused_s[last.rank] += last.now_s - thread.now_s
            behind[thread.rank] = behind[last.rank]
            if group is threads:
                thread.collective("Barrier", last.now_s)
            else:
                other = group[thread is group[0]].rank
                thread.call("Sendrecv", last.now_s, operation(SEND, other, step % 2),
                            operation(RECEIVE, other, step % 2))
    last = max((thread.idle(thread.now_s + thread.rank + 1).finalize() for thread in threads),
               key=lambda thread: thread.now_s)
    path_s = [sum(work_s for own, work_s in behind[last.rank] if own == rank)
              + (rank + 1) * (rank == last.rank) for rank in trace.ranks]
    return trace, caused_s, path_s, last.now_s


def test_random_jobs_have_the_simulated_waits_and_a_path_as_long_as_the_run(job):
    for seed in range(12):
        trace, caused_s, path_s, run_s = simulated(seed)
        waits, path = analysed(job, trace)
        assert [row["caused_s"] for row in waits["ranks"]] == pytest.approx(caused_s, abs=1e-6)
        assert [row["time_s"] for row in path["ranks"]] == pytest.approx(path_s, abs=1e-6)
        assert path["time_s"] == path["run_s"] == pytest.approx(run_s, abs=1e-6)
