"""--format chrome and --format otf2, as Perfetto and otf2-print read them."""

import json
import os
import re
import shutil
import signal
from collections import Counter

import pytest

from background import started, status_with
from expectations import pairs_of
from harness import MPICH, OPEN_MPI, PROGRAMS, Job, line_of, only, output_of
from hostile import NAME, run_hostile_job
from test_bins import IN_OTHER_TIME
from test_hosts import launch, on_first  # noqa: F401
from test_real_programs import MELT
from test_trace import mpi_calls, traced
from user_api import linked_with
from viewers import (calls_in_otf2, calls_in_slices, export_chrome, messages_in_otf2, need_otf2,
                     print_otf2, read_chrome, read_otf2)
from written import Written

HYBRID = "trace/hybrid.c"
NOT_ENDED, OUTSIDE = "not ended when the trace did", "outside the exported stretch"


def having(items, **wanted):
    return [item for item in items if wanted.items() <= item.items()]


def traffic(pairs):
    """As in the profile's matrix, from each message's sender, receiver and bytes."""
    messages, sizes = Counter(), Counter()
    for sender, receiver, size in pairs:
        messages[sender, receiver] += 1
        sizes[sender, receiver] += size
    return {pair: (messages[pair], sizes[pair]) for pair in messages}


def traffic_in_otf2(events):
    return traffic((send["rank"], receive["rank"], send["Length"])
                   for send, receive in messages_in_otf2(events))


def refusal(job, *options, profile="profile", status=1):
    return " ".join(job.run(job.mpiprof, "report", profile, *options, status=status).stderr.split())


def run_hybrid(job, build, compiler):
    program = build(HYBRID, OPEN_MPI, "-fopenmp", *linked_with(job, "mpiprof-dummy"),
                    env={"OMPI_CC": compiler})
    traced(job, *OPEN_MPI.launch(2), program, OMP_WAIT_POLICY="passive")
    return job


@pytest.fixture(scope="module")
def hybrid(prefix, build, tmp_path_factory):
    return run_hybrid(Job(prefix, tmp_path_factory.mktemp("hybrid")), build, "gcc")


@pytest.fixture(params=["gcc", pytest.param("clang", marks=pytest.mark.wide)])
def either_hybrid(request, job, build, hybrid):
    return hybrid if request.param == "gcc" else run_hybrid(job, build, request.param)


@pytest.fixture
def copy(job, hybrid):
    """The hybrid job's profile and trace, in a folder that the test may spoil."""
    shutil.copy(hybrid.folder / "profile.json", job.folder)
    shutil.copytree(hybrid.folder / "profile.trace", job.folder / "profile.trace")
    return job


def test_lammps_has_the_profile_s_counts_and_messages(job):
    traced(job, *OPEN_MPI.launch(2), *MELT)
    report, chrome = job.report(), read_chrome(job)
    assert calls_in_slices(chrome.slices, "mpi") == mpi_calls(report)
    assert traffic((send["pid"], receive["pid"], receive["args"]["receive.bytes"])
                   for send, receive in chrome.arrows) == pairs_of(report)
    assert Counter((send["name"], receive["name"]) for send, receive in chrome.arrows) == {
        ("MPI_Send", "MPI_Wait"): 2034, ("MPI_Sendrecv", "MPI_Sendrecv"): 78}
    assert all(send["args"]["send.bytes"] == receive["args"]["receive.bytes"]
               for send, receive in chrome.arrows)
    assert having(chrome.slices, cat="sample", name="LAMMPS_NS::PairLJCut::compute")

    events = read_otf2(job).events
    assert calls_in_otf2(events, "MPI_") == mpi_calls(report)
    assert traffic_in_otf2(events) == pairs_of(report)
    operations = Counter(end["Operation"] for end in having(events, kind="MPI_COLLECTIVE_END"))
    assert {"ALLREDUCE": 180, "BCAST": 128, "BARRIER": 10, "SCAN": 2}.items() <= operations.items()


@pytest.mark.wide
def test_lammps_has_eztrace_s_counts(job):
    if not shutil.which("eztrace"):
        pytest.skip("EZTrace is not installed")
    need_otf2(job)
    job.run(*OPEN_MPI.launch(2), "eztrace", "-t", "openmpi", *MELT)
    (anchor,) = job.folder.glob("*_trace/*.otf2")
    theirs = print_otf2(job, anchor)
    expected = calls_in_otf2(theirs, "MPI_")
    assert {"MPI_Send", "MPI_Irecv", "MPI_Wait", "MPI_Allreduce", "MPI_Bcast"} <= set(expected)

    traced(job, *OPEN_MPI.launch(2), *MELT)
    ours = read_otf2(job).events
    for calls in (mpi_calls(job.report()), calls_in_otf2(ours),
                  calls_in_slices(read_chrome(job).slices, "mpi")):
        assert {name: calls.get(name) for name in expected} == expected

    def sends(events):
        """EZTrace has no record of the message in an MPI_Sendrecv."""
        return Counter((send["Receiver"], send["Tag"], send["Length"])
                       for send in having(events, kind="MPI_SEND")
                       if send.get("in") != "MPI_Sendrecv")
    assert sends(ours) == sends(theirs)


def test_slices_nest_and_have_their_lines_and_details(either_hybrid):
    job = either_hybrid
    report, chrome = job.report(), read_chrome(job)
    slices = chrome.slices
    assert sorted(chrome.processes) == [[0, "rank 0"], [1, "rank 1"], [2, "job"]]
    assert calls_in_slices(slices, "mpi") == mpi_calls(report)
    assert calls_in_slices(slices, "region") == {"step": 12}
    assert calls_in_slices(slices, "io") == {"fopen": 1, "fwrite": 6, "fclose": 1}
    constructs = Counter()
    for name, calls in calls_in_slices(slices, "openmp").items():
        constructs[name.split()[1]] += calls
    for row in report["openmp"]["constructs"]:
        constructs[row["kind"]] -= row["count"]
    assert len(constructs) >= 5 and not any(constructs.values())

    parts = having(slices, name="omp parallel", pid=1)
    assert Counter(part["tid"] for part in parts) == {0: 6, 1: 6, 2: 3}
    assert {part["parent"]["name"] for part in having(parts, tid=0)} == {"step"}
    assert {part["args"]["where"] for part in parts} == {f"hybrid.c:{line_of(HYBRID, 'parallel')}"}
    for each in having(slices, cat="openmp"):
        assert each["name"] == "omp parallel" or each["parent"]["cat"] == "openmp"
    assert having(slices, name="MPI_Isend", pid=1)[0]["args"] == {
        "where": f"hybrid.c:{line_of(HYBRID, 'send')}", "function": "exchange", "send.to": 0,
        "send.tag": 7, "send.bytes": 4, "send.communicator": "MPI_COMM_WORLD"}
    written = having(slices, name="fwrite")[0]["args"]
    assert (written["transfer.file"], written["transfer.bytes_written"]) == (
        str(job.folder / "log"), 5)
    assert Counter((send["name"], send["pid"], receive["name"], receive["pid"])
                   for send, receive in chrome.arrows) == {
        ("MPI_Isend", 0, "MPI_Waitall", 1): 6, ("MPI_Isend", 1, "MPI_Waitall", 0): 6}
    assert only(slices, name="time 0 of the report")["ns"] == chrome.zero_ns > 0
    assert not [each for each in slices if "end" in (each["args"] or {})]


def test_an_archive_has_teams_files_and_definitions(either_hybrid):
    job = either_hybrid
    archive = read_otf2(job)
    events, definitions = archive.events, archive.definitions
    assert calls_in_otf2(events, "MPI_") == mpi_calls(job.report())
    assert len(messages_in_otf2(events)) == 12
    for kind in "MPI_ISEND", "MPI_ISEND_COMPLETE", "MPI_IRECV_REQUEST", "MPI_IRECV":
        assert len(having(events, kind=kind)) == 12
    assert [fork["Threads"] for fork in having(events, kind="THREAD_FORK", rank=1)] == [2, 3] * 3
    for kind in "THREAD_TEAM_BEGIN", "THREAD_TEAM_END":
        teams = Counter((each["Team"], each["rank"]) for each in having(events, kind=kind))
        assert sorted(teams.values()) == [6, 6, 9, 9]
    assert Counter((each["in"], each["Handle"], each["Result"])
                   for each in having(events, kind="IO_OPERATION_COMPLETE")) == {
        ("fwrite", str(job.folder / "log"), 5): 6,
        ("MPI_File_write_at_all", "[unknown file]", 4): 2, ("MPI_Wait", "[unknown file]", 4): 2}
    send = having(events, kind="ENTER", Region="MPI_Isend")[0]
    assert send["SOURCE_CODE_LOCATION"] == f"{PROGRAMS / HYBRID}:{line_of(HYBRID, 'send')}"

    line = line_of(HYBRID, "parallel")
    for pattern in (rf'REGION .*"!\$omp parallel @hybrid.c:{line}".*Role: PARALLEL, Paradigm: '
                    rf'"OpenMP".*hybrid.c" <\d+>, Begin: {line},',
                    r'REGION .*"MPI_Allreduce".*Role: COLL_ALL2ALL, Paradigm: "MPI"',
                    r'REGION .*"step".*Role: CODE, Paradigm: USER',
                    rf'LOCATION_GROUP .*"rank 1".*Type: PROCESS, Parent: "node::{os.uname()[1]}"',
                    r'LOCATION .*"thread 2 \(openmp\)".*Group: "rank 1"'):
        assert re.search(pattern, definitions), pattern


@pytest.mark.wide
def test_every_kind_of_message_and_communicator(job, build):
    traced(job, *OPEN_MPI.launch(3), build("trace/messages.c", OPEN_MPI))
    events = read_otf2(job).events
    up, down = [(0, 1), (1, 2), (2, 0)], [(1, 0), (2, 1), (0, 2)]
    routes = {**dict.fromkeys(range(1, 7), [(0, 1)]), 7: 3 * up, 8: down, 9: down, 10: up, 11: up,
              12: [(2, 0)]}
    expected = sorted((*pair, tag) for tag, pairs in routes.items() for pair in pairs)
    assert sorted((send["rank"], receive["rank"], send["Tag"])
                  for send, receive in messages_in_otf2(events)) == expected
    assert calls_in_otf2(events, "MPI_") == mpi_calls(job.report())
    assert {(end["Communicator"], end["Root"], end["Root rank"]) for end in having(
        events, kind="MPI_COLLECTIVE_END", Operation="BCAST")} == {("reversed", 2, 2)}
    assert sorted((end["rank"], end["Root"], end["Received"]) for end in having(
        events, kind="NON_BLOCKING_COLLECTIVE_COMPLETE", Operation="BCAST")) == [
        (0, "SELF", 0), (1, 0, 24), (2, 0, 24)]

    def requests(*kinds):
        return sorted((event["rank"], event["Request"]) for event in events
                      if event["kind"] in kinds)
    assert requests("MPI_ISEND", "MPI_IRECV_REQUEST", "NON_BLOCKING_COLLECTIVE_REQUEST") == (
        requests("MPI_ISEND_COMPLETE", "MPI_IRECV", "MPI_REQUEST_CANCELLED",
                 "NON_BLOCKING_COLLECTIVE_COMPLETE"))
    assert len(requests("MPI_REQUEST_CANCELLED")) == 3
    assert sorted((send["pid"], receive["pid"]) for send, receive in read_chrome(job).arrows) == [
        message[:2] for message in expected]


def test_a_stretch_cuts_what_reaches_over_its_ends(hybrid):
    whole = export_chrome(hybrid)
    zero_us = whole["otherData"]["zero_us"]
    # From within rank 0's first wait to within its fourth, so that some messages lose an end.
    waits = having(whole["traceEvents"], name="MPI_Waitall", pid=0)
    from_ns, to_ns = (round(1000 * (wait["ts"] - zero_us + wait["dur"] / 2))
                      for wait in waits[:4:3])
    options = ["--from", f"{from_ns / 1e9:.9f}", "--to", f"{to_ns / 1e9:.9f}"]
    times = {(event["id"], event["ph"]): 1000 * (event["ts"] - zero_us)
             for event in whole["traceEvents"] if "id" in event}
    inside = sum(times[number, "s"] >= from_ns and times[number, "f"] < to_ns
                 for number, phase in times if phase == "s")

    chrome = read_chrome(hybrid, *options)
    assert chrome.zero_ns == 0 and len(chrome.arrows) == inside >= 4
    assert all(from_ns - 2 <= each["ns"] and each["end_ns"] <= to_ns + 20 for each in chrome.slices)
    for name in "MPI_Waitall", "step":
        first, *middle, last = (each["args"] for each in having(chrome.slices, name=name, pid=0))
        assert (first["start"], len(middle), last["end"]) == (OUTSIDE, 2, OUTSIDE)

    events = read_otf2(hybrid, *options).events
    assert len(messages_in_otf2(events)) == inside
    assert all(from_ns - 1 <= event["ns"] <= to_ns + 1 for event in events)
    assert len(having(events, kind="ENTER", Region="MPI_Waitall", rank=0)) == 4
    collectives = Counter(end["rank"] for end in having(events, kind="MPI_COLLECTIVE_END"))
    assert 1 <= collectives[0] == collectives[1] <= 3


def test_a_rank_or_a_thread_is_selected(hybrid):
    events = export_chrome(hybrid, "--rank", "1")["traceEvents"]
    assert {event["pid"] for event in events if event["cat"] not in ("phase", "__metadata")} == {1}
    assert len(having(events, name="MPI_Isend")) == 6 and not having(events, ph="s")
    events = export_chrome(hybrid, "--thread", "2")["traceEvents"]
    parts = having(events, name="omp parallel")
    assert Counter((part["pid"], part["tid"]) for part in parts) == {(0, 2): 3, (1, 2): 3}
    assert not having(events, cat="mpi") and not having(events, ph="C")
    events = read_otf2(hybrid, "--rank", "1", "--thread", "0").events
    assert {(event["rank"], event["thread"]) for event in events} == {(1, 0)}
    assert len(having(events, kind="MPI_ISEND")) == 6
    for options, reason in [(["--rank", "2"], "highest rank is 1"),
                            (["--thread", "9"], "no rank has"),
                            (["--from", "1h"], "the run ends at")]:
        assert reason in refusal(hybrid, "--format", "chrome", *options)


def test_counters_sum_to_the_profile_and_need_no_trace(copy):
    shutil.rmtree(copy.folder / "profile.trace")
    outcome = copy.run(copy.mpiprof, "report", "profile", "--format", "chrome")
    assert "only counters are exported" in outcome.stderr and "profile.trace" in outcome.stderr
    saved = json.loads(copy.text("profile.json"))
    (copy.folder / "profile.json").write_text(json.dumps(
        {name: rows for name, rows in saved.items() if not name.startswith("trace")}))
    report, chrome = copy.report(), read_chrome(copy)
    assert chrome.events == json.loads(outcome.stdout)["traceEvents"]

    def integral(pid, name):
        points = having(chrome.counters, pid=pid, name=name)
        assert points[-1]["value"] == 0
        return sum(a["value"] * (b["ns"] - a["ns"]) / 1e9 for a, b in zip(points, points[1:]))
    for rank in report["timeline"]["ranks"]:
        for state in "useful", "mpi", "idle":
            assert integral(rank["rank"], f"Threads {state}") == pytest.approx(
                sum(rank[f"{state}_s"]), rel=1e-3)
        assert [point["value"] for point in having(
            chrome.counters, pid=rank["rank"], name="Resident bytes rank")] == [
            size for size in rank["rss_bytes"] if size is not None]
    assert integral(2, "MPI bytes/s sent") == pytest.approx(
        sum(sum(rank["bytes_sent"]) for rank in report["timeline"]["ranks"]), rel=1e-3) != 0
    assert integral(0, "File bytes/s written") == pytest.approx(
        sum(report["timeline"]["ranks"][0]["bytes_written"]), rel=1e-3) != 0
    assert [each["args"]["from_s"] for each in chrome.slices] == [
        pytest.approx(phase["from_s"]) for phase in report["phases"]]

    need_otf2(copy)
    assert "--trace" in refusal(copy, "--format", "otf2", "-o", "archive")
    assert not (copy.folder / "archive").exists()


def test_a_killed_job_shows_what_was_dropped_and_what_never_ended(job, build):
    with started(job, job.mpiprof, "run", "--trace", "--trace-limit", "128K", "--",
                 *MPICH.launch(2), build("trace/steps.c", MPICH), 3000, "hang") as run:
        status_with(job, "(?s)tag 42, not ended.*tag 42, not ended")
        os.killpg(run.pid, signal.SIGTERM)
        run.outcome()
    report, chrome = job.report(), read_chrome(job)
    events = read_otf2(job).events
    for rank in 0, 1:
        dropped = only(report["trace"]["ranks"], rank=rank)["dropped_events"]
        gap = only(chrome.slices, pid=rank, name="[events dropped]")
        assert gap["args"]["events"] == dropped > 0
        hang = only(chrome.slices, pid=rank, name="MPI_Ssend")["args"]
        assert (hang["end"], hang["sending.to"], hang["sending.tag"]) == (NOT_ENDED, 1 - rank, 42)
        only(chrome.slices, pid=rank, name="[MPI_Ssend not ended]")
        assert only(having(events, kind="ENTER"), rank=rank,
                    Region="[events dropped]")["events"] == dropped
        hang = only(having(events, kind="LEAVE"), rank=rank, Region="MPI_Ssend")
        assert (hang["cut"], hang["to"], hang["tag"]) == (NOT_ENDED, 1 - rank, 42)
    assert (sum(calls_in_slices(chrome.slices, "mpi").values()) == report["trace"]["events"]
            == sum(calls_in_otf2(events, "MPI_").values()))
    assert len(messages_in_otf2(events)) == len(chrome.arrows) > 100

    late_ns = only(chrome.slices, pid=0, name="MPI_Ssend")["end_ns"] - chrome.zero_ns - 1000
    hang = only(export_chrome(job, "--from", f"{late_ns / 1e9:.9f}")["traceEvents"], pid=0,
                name="MPI_Ssend")["args"]
    assert (hang["start"], hang["end"], hang["sending"]["tag"]) == (OUTSIDE, NOT_ENDED, 42)


def test_no_message_arrives_before_it_is_sent_between_hosts(job, build, on_first):  # noqa: F811
    """The second host's clock has another origin. Then the saved alignment is made wrong too."""
    (job.folder / "shift").write_text(f'[ $(hostname) = first ] || {IN_OTHER_TIME}; exec "$@"')
    job.run(*on_first, "mpiprof", "run", "--trace", "-o", "profile",
            *launch(MPICH, ["first", "second"], "sh", "shift", build("mpi/ring.c", MPICH)))
    report, saved = job.report(), json.loads(job.text("profile.json"))
    clock = only(saved["timeline_clocks"], rank=1)
    assert clock["uncertainty_ns"] > 0
    right = dict(clock)
    for early_s, rate in (0, 1), (0.5, 1), (-0.5, 1), (0, 1.5):
        clock["zero_ticks"] = right["zero_ticks"] + round(
            early_s * 1e9 * right["span_ticks"] / right["span_ns"])
        clock["span_ns"] = round(right["span_ns"] * rate)
        (job.folder / "profile.json").write_text(json.dumps(saved))
        events = export_chrome(job)["traceEvents"]
        sent_us = {event["id"]: event["ts"] for event in having(events, ph="s")}
        arrivals = having(events, ph="f")
        assert len(arrivals) == sum(count for count, _ in pairs_of(report).values()) > 0
        assert all(sent_us[arrival["id"]] <= arrival["ts"] for arrival in arrivals)
        archive = read_otf2(job)
        assert traffic_in_otf2(archive.events) == pairs_of(report)
    assert re.findall(r'"rank (\d)" <\d+>, Type: PROCESS, Parent: "node::(\w+)"',
                      archive.definitions) == [("0", "first"), ("1", "second")]


@pytest.mark.wide
def test_python_s_calls_are_at_its_own_lines(job):
    source = "trace/objects.py"
    traced(job, *OPEN_MPI.launch(2), "/usr/bin/python3", PROGRAMS / source)
    send = only([send for send, _ in read_chrome(job).arrows], pid=0)
    assert send["args"]["where"] == f"objects.py:{line_of(source, 'send')}"
    assert traffic_in_otf2(read_otf2(job).events) == pairs_of(job.report())


@pytest.mark.wide
def test_folded_ranks_have_their_events_and_a_sum_of_counters(job, build):
    traced(job, *OPEN_MPI.launch(24), build("trace/steps.c", OPEN_MPI), "4",
           options=["--detail-ranks", "2"])
    folded = set(range(24)) - {rank["rank"] for rank in job.report()["ranks"]}
    chrome = read_chrome(job)
    assert [25, f"sum of {len(folded)} other ranks"] in chrome.processes
    assert Counter(send["pid"] for send, _ in chrome.arrows) == dict.fromkeys(range(24), 4)
    assert having(chrome.counters, pid=25)
    events = read_otf2(job, "--rank", min(folded)).events
    assert [send["rank"] for send, _ in messages_in_otf2(events)] == [min(folded)] * 4


def test_users_text_stays_text(job):
    job.environment["MPIPROF_TRACE"] = "on"
    run_hostile_job(job)
    spelled = NAME[:NAME.index(b"\x1b")].decode() + r"\x1b[31m\x07\xc2\x9b\xe2\x80\xae"
    events = export_chrome(job)["traceEvents"]
    only(having(events, cat="region"), name=spelled)
    assert {event["args"]["where"].rpartition(":")[0] for event in having(events, cat="mpi", ph="X")
            } == {f"{spelled}.c"}
    assert job.text("events.json").isascii()
    definitions = read_otf2(job).definitions
    assert definitions.isascii() and "\x1b" not in definitions
    for kind in "REGION", "COMM":
        assert re.search(rf'(?m)^{kind} .*Name: "{re.escape(spelled)}"', definitions)


def test_an_archive_replaces_only_an_earlier_export(copy):
    folder = copy.folder / "archive"
    folder.mkdir()
    (folder / "notes").write_text("mine")
    read_otf2(copy)
    read_otf2(copy, "--thread", "0")
    assert sorted(os.listdir(folder)) == ["notes", "traces", "traces.def", "traces.otf2"]
    assert sorted(os.listdir(folder / "traces")) == ["0.def", "0.evt", "1.def", "1.evt"]

    def check_refused(reason, *through):
        def contents():
            return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
        before = contents()
        assert reason in " ".join(copy.run(*through, copy.mpiprof, "report", "profile", "--format",
                                           "otf2", "-o", folder, status=1).stderr.split())
        assert contents() == before
    check_refused("too large", "env", "--ignore-signal=XFSZ", "prlimit", "--fsize=1000")
    (folder / "traces/notes").write_text("mine")
    check_refused("traces there holds files that mpiprof did not write")
    (folder / "traces/notes").unlink()
    anchor = folder / "traces.otf2"
    anchor.write_bytes(anchor.read_bytes().replace(b"mpiprof ", b"Another "))
    check_refused("traces.otf2 there is a file that mpiprof did not write")
    anchor.unlink()
    check_refused("traces.def there is a file")
    assert "needs a folder" in refusal(copy, "--format", "otf2", "-o", "profile.json")
    assert "give -o FOLDER" in refusal(copy, "--format", "otf2", status=2)


@pytest.mark.wide
def test_a_large_trace_is_exported_in_little_memory_and_a_full_disk_is_an_error(job, build):
    """The library has its own buffer of 4 MiB, which only a large archive fills."""
    need_otf2(job)
    traced(job, build("trace/steps.c", MPICH), 500000)
    export = [job.mpiprof, "report", "profile", "--format", "otf2", "-o", "archive"]
    assert "too large" in job.run("env", "--ignore-signal=XFSZ", "prlimit", "--fsize=3000000",
                                  *export, status=1).stderr
    assert not (job.folder / "archive").exists()
    limit = ["prlimit", f"--data={job.report()['trace']['bytes'] // 2}"]
    assert "messages are not paired" in job.run(*limit, *export).stderr
    job.run("otf2-print", "-Werror", "--silent", "archive/traces.otf2")
    count = job.run(*limit, "sh", "-c", '"$0" report profile --format chrome | grep -c Sendrecv',
                    job.mpiprof)
    assert count.stdout == "500000\n"


def test_bad_input_and_output_are_refused(copy):
    chrome = ["--format", "chrome", "-o"]
    assert "would destroy the profile" in refusal(copy, *chrome, "profile.json", status=2)
    assert "would destroy a part" in refusal(copy, *chrome, "profile.trace/1.events", status=2)
    assert "No space left" in refusal(copy, *chrome, "/dev/full")
    os.truncate(copy.folder / "profile.trace/1.events", 500)
    assert "1.events is truncated" in refusal(copy, *chrome, "events.json")
    Written(9, ranks=2, useful_s=[5, 5]).save(copy, "old")
    assert "neither a timeline nor a trace" in refusal(copy, *chrome, "events.json", profile="old")
    assert not (copy.folder / "events.json").exists()


def test_only_the_plug_in_needs_libotf2(job, prefix):
    need_otf2(job)
    files = [job.mpiprof, *job.lib.glob("*.so"), *job.lib.glob("mpiprof/*.so")]
    assert [file.name for file in files
            if re.search("otf2|open-trace", output_of("readelf", "-d", file))] == ["otf2.so"]
    assert re.search(r"ok +OTF2", job.run(job.mpiprof, "doctor", status=None).stdout)
