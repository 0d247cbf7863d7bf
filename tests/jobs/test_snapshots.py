"""Snapshots on one host, where a setting or a batch job's number turns them on."""

import os
import random
import re
import shlex
import signal
import subprocess
import struct
import time
from pathlib import Path

import pytest

from background import eventually, flowed, started, status_with
from harness import MPICH, TIMEOUT_S, by_name
from test_dying import ENDINGS, WAITING, check_report, go, leftovers

HEADER_BYTES = 4304


@pytest.fixture
def batch(job, tmp_path):
    job.environment.update(PBS_JOBID="81.head", XDG_CACHE_HOME=str(tmp_path / "cache"))


def snapshots(job):
    return list(job.folder.glob("*.snapshots/*.snapshot"))


def writer_of(job):
    (snapshot,) = eventually(lambda: snapshots(job))
    return int(snapshot.stem.rpartition("-")[2])


def endings(job, build, ending, every_s=0.1, **variables):
    return started(job, *MPICH.launch(3), job.mpiprof, "run", build(ENDINGS, MPICH), ending,
                   MPIPROF_SNAPSHOT_EVERY=every_s, **variables)


def test_a_short_job_writes_none_and_sees_no_child(job, build, batch):
    outcome = job.preloaded(*MPICH.launch(2), build("rescue/childless.c", MPICH))
    assert (outcome.stdout, outcome.warnings) == ("writers 1, children 0, signals 0\n" * 2, [])
    assert job.files() == ["profile.json", "profile.txt"] and job.state_files() == []


def test_a_writer_that_hangs_does_not_hold_up_the_job(job, build):
    """A stopped process is as one that waits for a file server. Its snapshot is then stale."""
    with endings(job, build, "finish") as run:
        writer = writer_of(job)
        os.kill(writer, signal.SIGSTOP)
        try:
            go(job)
            assert run.outcome().status == 0
        finally:
            os.kill(writer, signal.SIGKILL)
    assert len(snapshots(job)) == 1
    assert job.report("profile")["job"]["end"] == "finalize"
    assert [name for name in job.files() if name not in ("go", "ready")] == ["profile.json",
                                                                             "profile.txt"]
    job.run(job.mpiprof, "clean")
    assert job.state_files() == []


def test_they_outlive_a_state_folder_that_is_cleared_and_may_be_damaged(job, build, batch):
    with endings(job, build, "abort") as run:
        status_with(job, *WAITING)
        writer = Path(f"/proc/{writer_of(job)}/cmdline")
        for state in job.state_dir.glob("*.state"):
            state.unlink()
        go(job)
        run.outcome()
    eventually(lambda: not job.state_files() and not (writer.exists() and writer.read_bytes()))
    (snapshot,) = snapshots(job)
    whole, chance = snapshot.read_bytes(), random.Random(1)
    for _ in range(10):
        damaged = bytearray(whole[:chance.choice([len(whole), chance.randrange(5000, len(whole))])])
        for _ in range(20):
            damaged[chance.randrange(HEADER_BYTES, len(damaged))] = chance.randrange(256)
        snapshot.write_bytes(damaged)
        assert job.run(job.mpiprof, "status", "81", status=None).status in (0, 1)
    snapshot.write_bytes(whole)
    snapshot.parent.chmod(0o770)
    assert "only you can write to" in job.run(job.mpiprof, "recover", snapshot.parent,
                                              status=1).stderr
    snapshot.parent.chmod(0o700)
    assert "Its profile is now in" in job.run(job.mpiprof, "report", "81").stderr
    check_report(job, "abort")
    (job.folder / "profile.json").rename(job.folder / "app-81.json")
    assert job.report("81")["job"]["ranks"] == 3
    assert leftovers(job) == snapshots(job) == []


def multiply(snapshot, ranks):
    """Replaces it by those of many hosts, each with a copy of rank 2. Rank 0 is missing."""
    whole = snapshot.read_bytes()
    snapshot.unlink()
    start = HEADER_BYTES
    header, states = bytearray(whole[:start]), {}
    struct.pack_into("qI", header, 16, ranks, 1)
    while start < len(whole):
        end = start + 24 + struct.unpack_from("Q", whole, start + 8)[0]
        at = whole.index(b"mpiprof state ", start) + 24 - start
        states[whole[start + at] == 2] = whole[start:end], at
        start = end
    state, at = states[True]
    for rank in range(1, ranks):
        copy = state[:at - 8] + struct.pack("3q", 10**7 + rank, rank, ranks) + state[at + 16:]
        snapshot.with_name(f"host{rank}.snapshot").write_bytes(header + copy)


@pytest.mark.wide
def test_a_large_job_is_folded(job, build, batch):
    with endings(job, build, "kill", every_s=1000) as run:
        status_with(job, *WAITING)
        go(job)
        run.outcome()
    eventually(lambda: not list(job.state_dir.glob("*.writer")))
    for state in job.state_files():
        state.unlink()
    multiply(*snapshots(job), 3001)
    report = job.report("profile")
    assert report["job"]["missing_rank_count"] == 1 and report["job"]["folded_rank_count"] > 2800
    assert by_name(report, "calls") == {"Init": 3000, "Sendrecv_replace": 21000, "Barrier": 3000}


def test_a_running_job_has_a_report_and_findings_without_them(job, build):
    with started(job, job.mpiprof, "run", *MPICH.launch(4), build("rescue/uneven.c", MPICH)) as run:
        eventually((job.folder / "pid3").exists)
        shown = flowed(job.run(job.mpiprof, "status", "profile").stdout)
        assert "Parallel efficiency" in shown and " 1. " in shown
        assert by_name(job.report("profile"), "calls")["Iallreduce"] > 20
        assert not list(job.folder.glob("*.snapshots")) + list(job.folder.glob("*.json"))
        (job.folder / "finish").touch()
        assert run.outcome().status == 0
    assert "no unfinished job with that prefix" in job.run(job.mpiprof, "status", "profile",
                                                           status=1).stderr


@pytest.mark.wide
def test_a_program_without_mpi_gets_them_after_a_while(job, build, batch):
    program = build("rescue/crossed_locks.c", "gcc", "-fopenmp")
    with started(job, program, LD_PRELOAD=job.libmpiprof, OMP_NUM_THREADS=2) as run:
        time.sleep(1)
        assert [path.suffix for path in job.state_files()] == [".state"]
        os.kill(writer_of(job), signal.SIGKILL)
        run.kill()
    for state in job.state_files():
        state.unlink()
    assert job.report("81")["ranks"][0]["wall_s"] == pytest.approx(5, abs=1)


def test_the_advised_command_works_for_any_prefix_and_in_a_pipe(job, build, batch):
    prefix = job.folder / "it's a $b*"
    # At an abort, MPICH's launcher may drop all that the ranks have just said.
    to_file = ["sh", "-c", 'exec "$@" 2>>said', "sh"]
    with started(job, *MPICH.launch(3), *to_file, "env", f"LD_PRELOAD={job.libmpiprof}",
                 build(ENDINGS, MPICH), "abort", MPIPROF_OUTPUT=prefix) as run:
        eventually((job.folder / "ready").exists)
        notice = next(job.folder.glob("*.unfinished")).read_text()
        go(job)
        run.outcome()
    command = re.search("run `(mpiprof report .*)`", (job.folder / "said").read_text())[1]
    assert shlex.split(command) == ["mpiprof", "report", str(prefix)] and command in notice
    eventually(lambda: "died after" in job.run(job.mpiprof, "status").stdout)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread:
        ended = subprocess.run([job.mpiprof, *shlex.split(command)[1:]], env=job.environment,
                               stdout=unread, stderr=subprocess.PIPE, text=True, timeout=TIMEOUT_S)
    assert ended.returncode == -signal.SIGPIPE and "Its profile is now in" in ended.stderr


@pytest.mark.parametrize("command", ["status", "control", "recover", "clean"])
def test_the_help_says_where_state_files_are(job, command):
    assert "or in MPIPROF_STATE_DIR" in job.run(job.mpiprof, command, "--help").stdout
