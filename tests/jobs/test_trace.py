"""--trace: the events, their limit, their files, and what is left of them after a kill."""

import json
import shutil
import signal
import subprocess
import time
from collections import Counter

import pytest

from bins import Bins, total
from harness import MPICH, OPEN_MPI, PROGRAMS, TIMEOUT_S, line_of, only
from test_mpi_languages import FORTRAN_FLAGS
from traces import build_dump, calls_by_name, of_kind, read_trace
from user_api import regions_of

ANY_PEER = -2


@pytest.fixture(scope="session")
def dump(build, build_tree, prefix):
    return build_dump(build, build_tree, prefix)


@pytest.fixture(scope="session")
def steps(build):
    return build("trace/steps.c", MPICH)


def wide(value):
    return pytest.param(value, marks=pytest.mark.wide)


def traced(job, *command, options=(), **variables):
    return job.run(job.mpiprof, "run", "--trace", *options, "--", *command, **variables)


def mpi_calls(report):
    return {row["name"]: row["calls"] for row in report["mpi"]["functions"] if row["calls"]}


def trace_bytes(job):
    return sum(path.stat().st_size for path in (job.folder / "profile.trace").iterdir())


def tags_of(events, rank=0):
    return [event["tag"] for event in of_kind(events, "send", rank=rank)]


def paired_messages(events):
    """Checks that each message is the same at both its ends."""
    sent = Counter((event["rank"], event["peer"], event["tag"], event["bytes_sent"],
                    event["communicator"]) for event in of_kind(events, "send"))
    assert sent == Counter((event["peer"], event["rank"], event["tag"], event["bytes_received"],
                            event["communicator"]) for event in of_kind(events, "receive"))
    return list(sent.elements())


@pytest.mark.parametrize("threads", [[], pytest.param(["multiple"], marks=pytest.mark.wide)])
def test_every_kind_of_message_has_its_partner_tag_communicator_and_bytes(job, build, dump, mpi,
                                                                          threads):
    source = "trace/messages.c"
    assert traced(job, *mpi.launch(3), build(source, mpi), *threads).warnings == []
    assert job.files() == ["profile.json", "profile.trace", "profile.txt"]
    report, events = job.report(), read_trace(job, dump)
    assert calls_by_name(events, "mpi") == mpi_calls(report)
    assert report["trace"]["events"] == sum(event["calls"] for event in of_kind(events, "enter"))

    messages = paired_messages(events)
    up, down = [(0, 1), (1, 2), (2, 0)], [(1, 0), (2, 1), (0, 2)]
    routes = {**dict.fromkeys(range(1, 7), [(0, 1)]), 7: 3 * up, 8: down, 9: down, 10: up, 11: up,
              12: [(2, 0)]}
    assert sorted(message[:4] for message in messages) == sorted(
        (*pair, tag, tag) for tag, pairs in routes.items() for pair in pairs)
    communicator_of = {tag: only(of_kind(events, "communicator"), communicator=number)
                       for _, _, tag, _, number in messages}
    assert len({each["communicator"] for each in communicator_of.values()}) == 5
    assert (communicator_of[8]["name"], communicator_of[8]["groups"]) == ("reversed",
                                                                          [[2, 1, 0], []])
    assert sorted(communicator_of[12]["groups"]) == [[0], [1, 2]]
    assert only(of_kind(events, "send"), tag=5)["line"] == line_of(source, "send")

    def requests(*kinds):
        return sorted((event["rank"], event["request"]) for event in of_kind(events, *kinds)
                      if event["request"])
    started = requests("send", "post", "collective")
    assert started == requests("receive", "complete", "cancelled") == sorted(set(started))
    assert requests("cancelled") == sorted(
        (post["rank"], post["request"]) for post in of_kind(events, "post", tag=77, peer=ANY_PEER))
    assert len(requests("cancelled")) == 3
    polls = of_kind(events, "enter", line=line_of(source, "polls"))
    assert sum(poll["calls"] for poll in polls if poll["found_nothing"]) == 600

    collectives = of_kind(events, "collective")
    members = Counter((event["communicator"], event["instance"], event["name"], event["size"])
                      for event in collectives)
    assert all(count == size for (*_, size), count in members.items())

    def parts(name):
        return [(event["peer"], event["bytes_sent"], event["bytes_received"])
                for event in collectives if event["name"] == name]
    assert parts("MPI_Bcast") == [(2, 0, 40), (2, 0, 40), (2, 40, 0)]
    assert parts("MPI_Ibcast") == [(0, 24, 0), (0, 0, 24), (0, 0, 24)]
    assert parts("MPI_Gather") == [(1, 16, 0), (1, 16, 48), (1, 16, 0)]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.wide)])
def test_constructs_regions_files_and_samples_are_events_too(job, build, dump, prefix, compiler):
    source = "trace/threads.c"
    program = build(source, compiler, "-fopenmp", f"-I{prefix}/include", f"-L{prefix}/lib",
                    f"-Wl,-rpath,{prefix}/lib", "-lmpiprof")
    assert job.run(program, MPIPROF_TRACE="on", OMP_WAIT_POLICY="passive").warnings == []
    assert (job.folder / "own").read_bytes() == b""
    report, events = job.report(), read_trace(job, dump)
    assert calls_by_name(events, "region") == {"outer": 1, "step": 3}
    constructs = Counter()
    for row in report["openmp"]["constructs"]:
        constructs[row["kind"]] += row["count"]
    assert calls_by_name(events, "openmp") == +constructs
    assert (constructs["parallel"], constructs["critical"], constructs["task"]) == (3, 1800, 900)
    assert Counter(event["thread"] for event in of_kind(
        events, "enter", name="parallel", state="openmp_overhead",
        line=line_of(source, "parallel"))) == {0: 3, 1: 3}

    calls = Counter()
    for row in report["io"]["sites"]:
        calls[row["name"]] += row["calls"]
    assert calls_by_name(events, "io") == calls
    assert Counter((event["path"], event["bytes_sent"])
                   for event in of_kind(events, "transfer", line=line_of(source, "fwrite"))) == {
        (str(job.folder / "first"), 3): 3000, (str(job.folder / "second"), 3): 3000}
    assert sum(row["bytes_written"] for row in report["io"]["files"]) == 18000

    saved = json.loads(job.text("profile.json"))
    sampled = Counter()
    for row in saved["samples"]:
        if row["state"] == "useful" and row["thread"] < 2:
            sampled[row.get("stack") or -1] += row["time_ns"]
    for event in of_kind(events, "sample"):
        sampled[event["stack"]] -= event["weight_ns"]
    assert sampled and not any(sampled.values())


def check_beginning_and_end_are_kept(job, events, count, rank):
    tags, lost = tags_of(events, rank), only(job.report()["trace"]["ranks"], rank=rank)
    gap = only(of_kind(events, "gap"), rank=rank)
    kept = next(index for index, tag in enumerate(tags) if tag != index)
    assert kept > 100 and len(tags) - kept > 100
    assert tags[kept:] == list(range(tags[kept], count))
    assert gap["calls"] == lost["dropped_events"] == pytest.approx(count - len(tags), abs=1)
    assert lost["dropped_from_s"] * 1e9 - 1 <= gap["end_ns"]
    assert lost["dropped_to_s"] * 1e9 + 1 >= gap["time_ns"]


def test_a_killed_job_keeps_its_beginning_and_its_last_events_within_the_limit(job, dump, steps):
    command = [job.mpiprof, "run", "--trace", "--trace-limit", "0.25 MiB", "--", *MPICH.launch(2),
               steps, "9000", "hang"]
    with subprocess.Popen(command, cwd=job.folder, env=job.environment, text=True,
                          stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        try:
            deadline_s = time.monotonic() + TIMEOUT_S
            while job.run(job.mpiprof, "status", status=None).stdout.count("tag 42, not ended") < 2:
                assert time.monotonic() < deadline_s
                time.sleep(0.1)
            job.run("kill", "-KILL", *(path.name.split("-")[0] for path in job.state_files()
                                       if b"steps\0" in path.read_bytes()[4096:8192]), status=None)
            run.communicate(timeout=TIMEOUT_S)
        finally:
            run.send_signal(signal.SIGTERM)
    assert job.files() == ["profile.json", "profile.trace", "profile.txt"]
    report, events = job.report(), read_trace(job, dump)
    assert mpi_calls(report)["MPI_Sendrecv"] == 18000
    assert 200_000 < trace_bytes(job) == report["trace"]["bytes"] <= 256 * 1024
    assert report["trace"]["events"] + report["trace"]["dropped_events"] == sum(
        mpi_calls(report).values())
    for rank in 0, 1:
        check_beginning_and_end_are_kept(job, events, 9000, rank)
        *_, sending, leave = [event for event in events
                              if event.get("rank") == rank and event["kind"] != "sample"]
        assert (sending["kind"], sending["peer"], sending["tag"]) == ("sending", 1 - rank, 42)
        assert (leave["name"], leave["is_cut"]) == ("MPI_Ssend", True)
        last = [row for row in report["last_events"] if row["rank"] == rank]
        assert [row["name"] for row in last[-3:]] == ["MPI_Sendrecv", "MPI_Barrier", "MPI_Ssend"]
        assert (last[-3]["tag"], last[-1]["to"], last[-1]["ended"], last[-1]["line"]) == (
            8999, 1 - rank, False, line_of("trace/steps.c", "hang"))
    text = " ".join(job.text().split())
    assert (f"the trace reached its limit of 256 KiB, and dropped "
            f"{report['trace']['dropped_events']:,} events of ranks 0-1, between") in text
    assert "Last events in the trace" in text


def test_a_file_that_cannot_grow_costs_only_events(job, dump, steps):
    # The state file and MPI's own shared memory are subject to this limit too.
    outcome = job.run("prlimit", "--fsize=6000000", job.mpiprof, "run", "--trace", "--", steps,
                      "110000")
    assert outcome.warnings == []
    report = job.report()
    assert mpi_calls(report)["MPI_Sendrecv"] == 110000
    assert report["trace"]["events"] + report["trace"]["dropped_events"] == sum(
        mpi_calls(report).values())
    assert 2_000_000 < trace_bytes(job) <= 3_000_000
    assert "could not be written in full (File too large)" in " ".join(job.text().split())
    job.run("sh", "-c", '"$0" profile.json >/dev/null', dump)


def test_a_reset_discards_events_and_a_stop_leaves_real_time_out(job, dump, steps):
    traced(job, steps, "3000", "control")
    events = read_trace(job, dump)
    assert tags_of(events) == [0, 1, 2, 6, 7, 8]
    assert calls_by_name(events, "mpi") == mpi_calls(job.report())
    sends = of_kind(events, "send")
    assert sends[3]["time_ns"] - sends[2]["time_ns"] > 49e6
    assert not of_kind(events, "gap")


def test_a_trace_goes_with_its_profile_and_a_wrong_one_is_refused(job, dump, steps):
    folder, events = job.folder / "profile.trace", job.folder / "profile.trace/0.events"

    def refusal(profile="profile.json"):
        return job.run(dump, profile, status=1).stderr

    traced(job, steps, "2000")
    shutil.copy(job.folder / "profile.json", job.folder / "copy.json")
    assert len(tags_of(read_trace(job, dump, "copy.json"))) == 2000
    whole = events.read_bytes()
    events.write_bytes(whole[:-1])
    assert "0.events is truncated" in refusal()
    events.write_bytes(whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:])
    assert "0.events is damaged" in refusal()
    events.write_bytes(whole)

    (folder / "7.events").write_bytes(whole)
    traced(job, steps, "5")
    assert [path.name for path in folder.iterdir()] == ["0.events"]
    assert tags_of(read_trace(job, dump)) == list(range(5))
    assert "is not in copy.trace" in refusal("copy.json")
    events.write_bytes(whole)
    assert "is of another run" in refusal()

    (folder / "notes").write_text("mine")
    assert "profile.trace is not a trace that mpiprof wrote, and is kept" in traced(
        job, steps, "6").stderr
    assert (events.read_bytes(), (folder / "notes").read_text()) == (whole, "mine")
    assert tags_of(read_trace(job, dump, "profile.2.json")) == list(range(6))


@pytest.mark.parametrize("command", ["recover", "clean"])
def test_the_files_of_a_job_with_no_supervisor_are_recovered_or_cleaned(job, dump, steps, command):
    # On one rank, it sends to a rank that does not exist.
    job.preloaded(steps, "3000", "hang", MPIPROF_TRACE="yes", status=None)
    assert [name for name in job.files() if name.endswith(".part")]
    job.run(job.mpiprof, command)
    if command == "recover":
        assert tags_of(read_trace(job, dump)) == list(range(3000))
        assert job.files() == ["profile.json", "profile.trace", "profile.txt"]
    else:
        assert job.files() == []


@pytest.mark.parametrize("ending", ["", *map(wide, ["on several hosts", "dies"])])
def test_ranks_that_end_their_sessions_apart_keep_their_events(job, build, dump, ending):
    program = build("trace/apart.c", MPICH)
    hosts = ["env", "-u", "MPI_LOCALNRANKS"] if ending == "on several hosts" else []
    outcome = traced(job, *MPICH.launch(3), *hosts, program, 3000,
                     *["dies"] * (ending == "dies"), status=None if ending == "dies" else 0)
    assert outcome.warnings == []
    assert job.files() == ["profile.json", "profile.trace", "profile.txt"]
    assert job.state_files() == []
    report, events = job.report(), read_trace(job, dump)
    assert [tags_of(events, rank) for rank in range(3)] == [list(range(3000)), [0, 1], [0, 1]]
    assert calls_by_name(events, "mpi") == mpi_calls(report)
    assert trace_bytes(job) == report["trace"]["bytes"]


@pytest.mark.parametrize("handler", ["returns", "jumps"])
def test_a_signal_handler_may_interrupt_any_event(job, build, dump, handler):
    traced(job, build("trace/interrupted.c", MPICH, "-pthread"), handler, 1000,
           options=["--trace-limit", "256K"])
    events = read_trace(job, dump)
    later = Counter(event["thread"] for event in of_kind(events, "enter", name="pwrite"))
    assert list(later.values()) == [500, 500]
    # One that a jump had left open would end after it.
    assert of_kind(events, "leave", thread=0)[-1]["name"] == "MPI_Finalize"


def test_regions_within_a_name_that_proves_false_are_events(job, build, dump):
    traced(job, build("labels/pcontrol.c", MPICH))
    regions = {name.rpartition("/")[2]: region["calls"]
               for name, region in regions_of(job.report()).items()}
    assert calls_by_name(read_trace(job, dump), "region") == regions == {"solve": 1, "halo": 3}
    assert total(Bins(job.folder / "profile.json").rows("regions"), "calls") == 4


def test_a_job_that_dies_as_it_starts_shows_its_init_among_its_last_events(job, steps):
    traced(job, steps, "0", "hang", status=None)
    report = job.report()
    assert [row for row in report["sources"] if row["name"] == "state"] == []
    init = only(report["last_events"], name="MPI_Init")
    assert init["start_s"] is None and init["time_s"] > 0


@pytest.mark.parametrize("ending", ["os._exit(0)", wide("os.execv('/bin/true', ['true'])")])
def test_a_script_that_never_starts_mpi_leaves_no_file(job, ending):
    script = ("import os; file = os.open('/usr/bin/env', os.O_RDONLY)\n"
              "for _ in range(120000): os.pread(file, 1, 0)\n"
              f"print(*os.listdir(), flush=True); {ending}")
    outcome = job.run(*MPICH.launch(1), "env", f"LD_PRELOAD={job.libmpiprof}", "/usr/bin/python3",
                      "-c", script, MPIPROF_TRACE="on")
    assert outcome.stdout.endswith(".part\n")
    assert job.files() == job.state_files() == []


def test_a_work_file_that_the_program_removes_is_said_to_be_lost(job, dump):
    script = ("import os, glob; file = os.open('/usr/bin/env', os.O_RDONLY)\n"
              "for _ in range(5000): os.pread(file, 1, 0)\n"
              "os.remove(*glob.glob('*.part/*'))")
    assert traced(job, "/usr/bin/python3", "-c", script).warnings == []
    assert job.files() == ["profile.json", "profile.trace", "profile.txt"]
    trace = job.report()["trace"]
    assert trace["events"] == sum(each["calls"] for each in of_kind(read_trace(job, dump), "enter"))
    assert trace["dropped_events"] > 3000


@pytest.mark.wide
def test_folded_ranks_need_not_all_be_traced(job, build, dump):
    job.run(job.mpiprof, "run", "--detail-ranks", "2", "--", *MPICH.launch(24), "sh", "-c",
            '[ $((PMI_RANK % 2)) = 1 ] && export MPIPROF_TRACE=on; exec "$@"', "sh",
            build("trace/steps.c", MPICH), "4")
    assert {event["rank"] for event in of_kind(read_trace(job, dump), "send")} == set(
        range(1, 24, 2))


@pytest.mark.wide
def test_folded_ranks_keep_their_events(job, build, dump):
    traced(job, *OPEN_MPI.launch(24), build("trace/steps.c", OPEN_MPI), "4",
           options=["--detail-ranks", "2"])
    assert len(job.report()["trace"]["ranks"]) < 24
    events = read_trace(job, dump)
    assert all(tags_of(events, rank) == [0, 1, 2, 3] for rank in range(24))


@pytest.mark.parametrize("binding", ["USE_MPI_F08", pytest.param("MPIF_H", marks=pytest.mark.wide)])
def test_fortran_has_the_same_events(job, build, dump, mpi, binding):
    source = "mpi/bindings.F90"
    traced(job, *mpi.launch(2), build(source, mpi, *FORTRAN_FLAGS, f"-D{binding}"))
    events = read_trace(job, dump)
    assert calls_by_name(events, "mpi") == mpi_calls(job.report())
    assert sum(message[3] for message in paired_messages(events)) == 256
    assert {event["line"] for event in of_kind(events, "send", name="MPI_Isend")} == {
        line_of(source, "Isend")}


def test_python_s_messages_are_at_its_own_lines(job, dump):
    source = "trace/objects.py"
    traced(job, *OPEN_MPI.launch(2), "/usr/bin/python3", PROGRAMS / source)
    events = read_trace(job, dump)
    assert calls_by_name(events, "mpi") == mpi_calls(job.report())
    assert sorted(message[:3] for message in paired_messages(events)) == [(0, 1, 5), (1, 0, 6)]
    assert only(of_kind(events, "send"), tag=5)["line"] == line_of(source, "send")


@pytest.mark.parametrize("typed", ["big", "500", "1.5", "2 GiBs", "-1G", "1..2G"])
def test_a_limit_that_is_no_size_is_refused(job, typed):
    outcome = job.run(job.mpiprof, "run", f"--trace-limit={typed}", "true", status=None)
    assert outcome.status != 0 and "such as 500M or 2GiB" in outcome.stderr


@pytest.mark.parametrize("typed, size", [("500M", 500 << 20), (" 2 GiB ", 2 << 30),
                                         ("1.5gb", 1_500_000_000), ("65536", 65536)])
def test_a_limit_is_read_as_people_type_it(job, typed, size):
    traced(job, "true", options=["--trace-limit", typed])
    assert job.report()["trace"]["limit_bytes"] == size


@pytest.mark.wide
def test_each_of_many_threads_keeps_its_events(job, build, dump):
    traced(job, build("trace/crowd.c", "gcc", "-pthread"), "10000")
    writes = Counter(event["thread"] for event in of_kind(read_trace(job, dump), "enter",
                                                          name="pwrite"))
    assert len(writes) == 10000 and set(writes.values()) == {2}
