"""`mpiprof run` stays behind its command, and neither of them should be able to tell."""

import os
import signal
import sys
from pathlib import Path

import pytest

from background import eventually, started, status_with
from harness import OPEN_MPI
from test_dying import ENDINGS, WAITING, check_report, go

COUNT_SIGNALS = """
import os, signal, time
got = []
signal.signal(signal.SIGINT, lambda *_: got.append(1))
print(os.getpid(), flush=True)
while not got:
    time.sleep(0.01)
time.sleep(0.3)
print(len(got))
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["process", "group"])
def test_a_signal_arrives_once(job, send):
    with started(job, job.mpiprof, "run", sys.executable, "-c", COUNT_SIGNALS) as run:
        run.stdout.readline()
        send(run.pid, signal.SIGINT)
        outcome = run.outcome()
    assert (outcome.status, outcome.stdout) == (0, "1\n")


def test_the_command_keeps_its_streams_mask_and_ignored_signals(job):
    script = "trap '' HUP CHLD; echo in | $0 sh -c 'cat; exec grep ^Sig[BI] /proc/self/status'"
    alone, under = (job.run("bash", "-c", script, words).stdout
                    for words in ("env", f"{job.mpiprof} run"))
    assert alone.startswith("in\nSigBlk") and under == alone


def test_it_lets_go_of_streams_but_not_of_a_preloaded_library_s_file(job, build):
    library = build("rescue/keeps_a_file.c", "gcc", "-shared", "-fPIC")
    script = "until ls -l /proc/$PPID/fd | grep -q socket; do :; done; ls -l /proc/$PPID/fd"
    held = job.run("sh", "-c", 'exec "$@" 9>inherited', "sh", "env", f"LD_PRELOAD={library}",
                   job.mpiprof, "run", "sh", "-c", script).stdout
    assert "/dev/zero" in held and "inherited" not in held and held.count("pipe:") == 1


def test_the_core_dump_is_the_command_s(job):
    if not Path("/proc/sys/kernel/core_pattern").read_text().startswith("core"):
        pytest.skip("this machine does not put core dumps in the working folder")
    job.run("sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", job.mpiprof, "run", "sh", "-c",
            "kill -SEGV $$", status=-signal.SIGSEGV)
    (core,) = job.folder.glob("core*")
    assert b"signal-sentinel" not in core.read_bytes() and b"sh -c kill" in core.read_bytes()


def test_report_after(job, build):
    with started(job, job.mpiprof, "run", "--report-after", 3, *OPEN_MPI.launch(3),
                 build(ENDINGS, OPEN_MPI), "finish") as run:
        status_with(job, *WAITING)
        was_in_time = not (job.folder / "profile.early.json").exists()
        eventually((job.folder / "profile.early.txt").exists)
        go(job)
        assert run.outcome().status == 0
    assert job.report("profile.early")["job"]["end"] == "incomplete"
    if was_in_time:
        check_report(job, profile="profile.early")
    assert job.report()["job"]["end"] == "finalize"
