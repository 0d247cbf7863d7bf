"""State files are private, are cleared away, and never cost the job anything when they fail."""

import pytest

from background import started, status_with
from harness import OPEN_MPI, by_name, only
from hosts import require_namespaces
from test_dying import ENDINGS, WAITING, go, leftovers

RING = "mpi/ring.c"
FILLS = "rescue/fills_disk.c"


def with_mounts(job, script, *command, **options):
    """Runs a command after a script whose mounts no one else sees."""
    require_namespaces()
    return job.run("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec",
                   script + '; exec "$@"', "sh", *command, **options)


def on_small_disk(job, options, *command, before=":", **variables):
    job.state_dir.mkdir()
    return with_mounts(job, f"mount -t tmpfs -o {options} tmpfs $MPIPROF_STATE_DIR; {before}",
                       job.mpiprof, "run", *command, **variables)


@pytest.mark.parametrize("options, before, cause", [
    ("ro", ":", "Read-only"),
    ("size=4k", "head -c 4096 /dev/zero >$MPIPROF_STATE_DIR/filler", "No space"),
], ids=["read-only", "full"])
def test_a_disk_that_is_useless_from_the_start(job, build, mpi, options, before, cause):
    (warning,) = on_small_disk(job, options, *mpi.launch(2), build(RING, mpi),
                               before=before).warnings
    assert cause in warning and "held in memory" in warning
    assert by_name(job.report(), "calls")["Send"] == 10


def test_a_disk_that_fills_later(job, build, mpi):
    (warning,) = on_small_disk(job, "size=2m", *mpi.launch(2), build(FILLS, mpi),
                               job.state_dir / "filler").warnings
    assert "No space" in warning
    assert by_name(job.report(), "calls")["Bcast"] == 2000


def test_a_job_that_then_dies_says_what_is_lost(job, build):
    on_small_disk(job, "size=2m", *OPEN_MPI.launch(1), build(FILLS, OPEN_MPI),
                  job.state_dir / "filler", "die", status=137)
    report = job.report()
    assert "could not grow" in only(report["sources"], name="state", status="truncated")["reason"]
    assert 0 < by_name(report, "calls")["Bcast"] < 1000


def test_one_rank_s_useless_folder_does_not_hold_up_the_merge(job, build, mpi):
    program = build(RING, mpi)
    job.preloaded(*mpi.launch(1), program, ":", "-np", 1, "env", "MPIPROF_STATE_DIR=/proc/none",
                  program)
    assert by_name(job.report(), "calls")["Send"] == 10 and leftovers(job) == []


@pytest.mark.parametrize("paused", [0, 1])
def test_a_rank_that_is_switched_off_does_not_hold_up_the_merge(job, build, mpi, paused):
    first, second = (["env", f"MPIPROF_PAUSED={'on' if rank == paused else 'off'}",
                      build(RING, mpi)] for rank in range(2))
    job.preloaded(*mpi.launch(1), *first, ":", "-np", 1, *second)
    report = job.report()
    assert (report["job"]["end"], report["job"]["missing_ranks"]) == ("finalize", [])
    assert by_name(report, "calls")["Send"] == 5 and leftovers(job) == []


@pytest.mark.parametrize("planted", ["mkdir -m 777", "ln -s $PWD"], ids=["open", "link"])
def test_a_default_folder_that_others_could_use_is_refused(job, build, planted):
    outcome = with_mounts(job, f"mount -t tmpfs tmpfs /dev/shm; {planted} /dev/shm/mpiprof-0",
                          job.mpiprof, "run", build("plain/serial.c", "gcc"),
                          MPIPROF_STATE_DIR=None)
    (warning,) = outcome.warnings
    assert "/dev/shm/mpiprof-0 (Permission denied)" in warning
    assert job.files() == ["profile.json", "profile.txt"]


def test_they_are_private_and_clean_spares_a_running_job(job, build, mpi):
    with started(job, "sh", "-c", 'umask 0; exec "$@"', "sh", *mpi.launch(3), job.mpiprof, "run",
                 build(ENDINGS, mpi), "kill") as run:
        status_with(job, *WAITING)
        modes = [path.stat().st_mode & 0o777 for path in [job.state_dir, *job.state_files()]]
        assert modes == [0o700, 0o600, 0o600, 0o600]
        assert "Removed 0 state files, and kept 3" in job.run(job.mpiprof, "clean").stdout
        go(job)
        run.outcome()
    status_with(job, "died after")
    (job.state_dir / "notes.txt").touch()
    assert "Removed 3 state files, and kept 0" in job.run(job.mpiprof, "clean").stdout
    assert leftovers(job) == [job.state_dir / "notes.txt"]
