"""Where reports go, and what bad settings do."""

import re
import socket

import pytest

from harness import OPEN_MPI


@pytest.fixture
def ring(build):
    return [*OPEN_MPI.launch(2), str(build("mpi/ring.c", OPEN_MPI))]


def test_default_name_never_overwrites(job, ring):
    for _ in range(2):
        job.preloaded(*ring, MPIPROF_OUTPUT=None, SLURM_JOB_ID=4711)
    assert job.files() == [f"mpiprof-ring-2r-4711{ending}"
                           for ending in (".2.json", ".2.txt", ".json", ".txt")]


def test_explicit_prefix_replaces_an_earlier_run(job, ring):
    for status in (0, 3):
        job.preloaded(*ring, status, status=status)
    assert job.files() == ["profile.json", "profile.txt"]
    assert job.report()["job"]["command"].endswith("ring 3") and "ring 3" in job.text()


def test_two_reports_from_one_run_both_stay(job, ring):
    job.preloaded(*ring)
    script = "{0} 0 first && {0} 0 second".format(" ".join(ring))
    job.run(job.mpiprof, "run", "--", "sh", "-c", script)
    assert job.report("profile.json")["job"]["command"].endswith("first")
    assert job.report("profile.2.json")["job"]["command"].endswith("second")


def test_placeholders(job, ring):
    job.preloaded(*ring, MPIPROF_OUTPUT="%e %n %j %h %p 100%%", SLURM_JOB_ID=4711)
    (saved,) = job.folder.glob("*.json")
    pid = job.report(saved)["ranks"][0]["pid"]
    assert saved.name == f"ring 2 4711 {socket.gethostname()} {pid} 100%.json"


def test_unwritable_path_warns_at_start_up_and_names_the_fallback(job, ring):
    outcome = job.preloaded("sh", "-c", '"$@" 2>&1', "sh", *ring[:-1], "sh", "-c",
                            f"stdbuf -oL {ring[-1]} 2>&1", MPIPROF_OUTPUT="/proc/none/run7")
    first, second = outcome.stdout.splitlines()[:2]
    assert first.startswith("mpiprof: cannot write /proc/none/run7.txt (No such file")
    assert f"will be in {job.folder}/run7.txt" in first
    assert second == "sum 1" and outcome.stdout.count("cannot write") == 1
    assert job.files() == ["run7.json", "run7.txt"]


def test_fallback_when_the_working_folder_is_unwritable_too(job, ring):
    outcome = job.preloaded("env", "-C", "/proc", *ring, TMPDIR=job.folder)
    assert len(outcome.warnings) == 1
    assert job.files() == ["profile.json", "profile.txt"]


def test_a_limit_on_file_size_does_not_kill_the_job(job, ring):
    outcome = job.preloaded(*OPEN_MPI.launch(1), "prlimit", "--fsize=1000", ring[-1],
                            OMPI_MCA_btl="self", PMIX_MCA_gds="hash")
    assert outcome.stdout == "sum 0\n" and job.files() == []
    assert ["File too large" in warning for warning in outcome.warnings] == [True, True]


@pytest.mark.parametrize("name, value, hint", [
    ("MPIPROF_TIMING", "exakt", r"exakt.*auto\|exact"),
    ("MPIPROF_SUMMARY", "maybe", r"on\|off"),
    ("MPIPROF_OUTPUT", "run-%q", "%e %h %j %n %p"),
    ("MPIPROF_OUTPUT", "x" * 5000, "longer than 4095"),
    ("MPIPROF_OUTPTU", "run", "MPIPROF_OUTPUT, .*MPIPROF_TIMING"),
    ("MPIPROF_STATE_DIR", "/proc/none", "held in memory"),
], ids=lambda text: text[:20])
def test_a_bad_setting_gets_one_warning(job, ring, name, value, hint):
    outcome = job.run(job.mpiprof, "run", "--", *ring, **{name: value})
    (warning,) = outcome.warnings
    assert name in warning and re.search(hint, warning)
    assert outcome.stdout == "sum 1\n" and len(job.files()) == 2


def test_summary_is_one_plain_screen_and_can_be_switched_off(job, ring):
    summary = job.preloaded(*ring).stderr
    assert summary.isascii() and "\x1b" not in summary and len(summary.splitlines()) <= 25
    assert "Useful work" in summary
    assert job.preloaded(*ring, MPIPROF_SUMMARY="No").stderr == ""


def test_state_file_outlives_a_killed_rank(job, ring):
    job.preloaded(*ring[:-1], "timeout", "-s", "KILL", 3, ring[-1], LATE_MS=60_000, status=None)
    assert len(job.state_files()) == 2
    for state in job.state_files():
        assert b"MPI_Send" in state.read_bytes()
        assert state.stat().st_mode & 0o077 == 0
