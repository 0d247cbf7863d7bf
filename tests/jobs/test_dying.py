"""Each way in which a job dies, and the report that is to be had of it."""

import contextlib
import os
import re
import signal
import struct
from pathlib import Path

import pytest

from background import eventually, flowed, started, status_with
from harness import by_name, line_of, only

ENDINGS = "rescue/endings.c"
BLOCK_BYTES, BLOCK_HEADER_BYTES = 4096, 64
WAITING = (r"rank 0: inside MPI_Recv for (\d\d\d ms|[\d.]+ s)", "rank 2: inside MPI_Barrier",
           "rank 1: outside")


def check_report(job, ending=None, profile="profile"):
    report = job.report(profile)
    assert (report["job"]["end"], report["job"]["missing_ranks"]) == ("incomplete", [])
    assert by_name(report, "calls") == {"Init": 3, "Sendrecv_replace": 21, "Recv": 1, "Barrier": 1,
                                        **({"Abort": 1} if ending == "abort" else {})}
    assert by_name(report, "bytes_received") == {"Sendrecv_replace": 2100}
    receive, culprit, barrier = (rank["last_call"] for rank in report["ranks"])
    assert (receive["name"], receive["line"], receive["peer"]) == (
        "MPI_Recv", line_of(ENDINGS, "receive"), 1)
    assert (barrier["name"], barrier["line"], barrier["waits_for"]) == (
        "MPI_Barrier", line_of(ENDINGS, "barrier"), [0, 1])
    assert receive["file"].endswith(ENDINGS)
    abort_line = line_of(ENDINGS, "abort") if ending == "abort" else None
    assert (culprit and culprit["line"]) == abort_line
    assert [frame["line"] for frame in report["ranks"][0]["stack"]] == [receive["line"]]
    if ending in ("abort", "exit"):
        ended = report["ranks"][1]
        assert [frame["function"] for frame in ended["stack"]] == ["end", "main"]
        assert ended["stack"][0]["line"] == line_of(ENDINGS, ending)
        assert ended["last_seen"]["activity"] == {"abort": "mpi", "exit": "exit"}[ending]
    waited_s = only(report["mpi"]["functions"], name="MPI_Recv")["time_s"]
    assert 0 < waited_s == pytest.approx(receive["elapsed_s"])
    assert "INCOMPLETE" in job.text(profile + ".txt")
    if waited_s > sum(rank["mpi_s"] for rank in report["ranks"]) / 10:
        assert only(report["mpi"]["functions"], name="MPI_Recv")["wait_s"] is None
        assert "MPI transfer" not in job.text(profile + ".txt")


def go(job):
    (job.folder / "go").touch()


def await_samples(job):
    """With no supervisor, only a sample shows that a rank still waited. A rank that yields may get
    too little of a busy machine for one, so this waits until both have used some CPU time."""
    def cpu_ticks():
        stats = [Path(f"/proc/{state.name.partition('-')[0]}/stat") for state in job.state_files()]
        return [sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13])) for stat in stats]

    before = cpu_ticks()
    eventually(lambda: sum(now > then + 2 for now, then in zip(cpu_ticks(), before)) >= 2)


def leftovers(job):
    return job.state_files() + list(job.folder.glob("*.unfinished"))


# Hydra combines the status of the rank with those of the ranks that it then kills.
@pytest.mark.parametrize("ending, open_mpi_status, mpich_statuses", [
    ("abort", 7, {7}), ("fault", 139, {11, 139}), ("exit", 5, {5, 9, 1}), ("kill", 137, {9})])
def test_a_rank_dies(job, build, mpi, ending, open_mpi_status, mpich_statuses):
    with started(job, job.mpiprof, "run", *mpi.launch(3), build(ENDINGS, mpi), ending) as run:
        status_with(job, *WAITING)
        go(job)
        outcome = run.outcome()
    if mpi.is_intel and ending != "abort":
        mpich_statuses = {255}
    assert outcome.status in ({open_mpi_status} if mpi.is_open_mpi else mpich_statuses)
    assert "INCOMPLETE" in outcome.stderr and outcome.warnings == []
    check_report(job, ending)
    assert leftovers(job) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL],
                         ids=lambda number: number.name)
def test_the_job_gets_a_signal(job, build, mpi, number):
    with started(job, job.mpiprof, "run", *mpi.launch(3), build(ENDINGS, mpi), "finish") as run:
        status_with(job, *WAITING)
        ranks = [int(path.name.partition("-")[0]) for path in job.state_files()]
        run.send_signal(number)
        # Open MPI 5's ranks outlive a launcher that is killed.
        for pid in ranks if number == signal.SIGKILL else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        assert "INCOMPLETE" in run.outcome().stderr
    check_report(job)
    assert leftovers(job) == []


@pytest.mark.parametrize("ending", ["abort", "exit", "kill"])
def test_inside_the_launcher_the_user_is_told_how_to_recover(job, build, mpi, ending):
    with started(job, *mpi.launch(3), job.mpiprof, "run", build(ENDINGS, mpi), ending) as run:
        status_with(job, *WAITING)
        await_samples(job)
        go(job)
        outcome = run.outcome()
    (notice,) = job.folder.glob("profile.*.unfinished")
    advice = f"mpiprof recover {job.state_dir}"
    assert advice in notice.read_text()
    if mpi.is_open_mpi:  # Hydra may drop the last words of a job that fails
        assert [advice in line for line in outcome.warnings] == [True] * (ending != "kill")
    status_with(job, "died after")
    job.run(job.mpiprof, "recover", job.state_dir, "-o", "saved", MPIPROF_STATE_DIR=None)
    check_report(job, ending, "saved")
    assert leftovers(job) == []


def test_a_report_before_the_time_limit_leaves_the_job_running(job, build, mpi):
    with started(job, job.mpiprof, "run", *mpi.launch(3), build(ENDINGS, mpi), "finish") as run:
        status_with(job, *WAITING)
        job.run(job.mpiprof, "recover")
        check_report(job, profile="profile.early")
        go(job)
        assert run.outcome().status == 0
    assert job.report()["job"]["end"] == "finalize" and leftovers(job) == []
    assert [rank["last_call"] for rank in job.report()["ranks"]] == [None] * 3


def test_a_missing_rank_is_named(job, build, mpi):
    with started(job, *mpi.launch(3), job.mpiprof, "run", build(ENDINGS, mpi), "kill") as run:
        status_with(job, *WAITING)
        job.run(job.mpiprof, "recover", "-o", "so-far")
        pid = job.report("so-far")["ranks"][1]["pid"]
        go(job)
        run.outcome()
    (state,) = job.state_dir.glob(f"{pid}-*")
    state.write_bytes(state.read_bytes()[:5000])
    status_with(job, "died after", "With no state file here: 1")
    assert re.search(rf"{state}: it is truncated", job.run(job.mpiprof, "recover").stderr)
    assert job.report()["job"]["missing_ranks"] == [1]
    assert "1 rank is missing, and in no figure: 1." in flowed(job.text())
    assert len(job.state_files()) == 3
    assert "Removed 3 state files" in job.run(job.mpiprof, "clean").stdout
    assert leftovers(job) == []


def begin_a_record(state, written_bytes):
    """Adds to the block of MPI sites a record whose writer got only so far with a copy of one."""
    image = bytearray(state.read_bytes())
    block = image.index(b"MPI_Sendrecv_replace") // BLOCK_BYTES * BLOCK_BYTES
    size, count = struct.unpack_from("II", image, block + 8)
    struct.pack_into("I", image, block + 12, count + 1)
    first = block + BLOCK_HEADER_BYTES
    added = first + count * size
    image[added:added + written_bytes] = image[first:first + written_bytes]
    state.write_bytes(image)


def test_a_record_that_was_cut_off_does_not_spoil_the_rest(job, build, mpi):
    with started(job, *mpi.launch(3), job.mpiprof, "run", build(ENDINGS, mpi), "kill") as run:
        status_with(job, *WAITING)
        await_samples(job)
        go(job)
        run.outcome()
    status_with(job, "died after")
    for state, written_bytes in zip(job.state_files(), (0, 8, 20)):
        begin_a_record(state, written_bytes)
    job.run(job.mpiprof, "recover")
    check_report(job)
