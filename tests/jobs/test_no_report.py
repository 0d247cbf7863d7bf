"""`mpiprof run` ends with a report, or with one true line on why there is none."""

import re
import sys

import pytest

from background import eventually
from harness import MPICH, OPEN_MPI, by_name
from test_dying import leftovers

LEAVES = "rescue/leaves.c"
BRIEF = "rescue/brief.c"
SCRIPT = ["sh", "-c", '"$@"; true', "sh"]
CLEAR = 'rm -r "$MPIPROF_STATE_DIR"'
# Gives the command a terminal, which `srun --pty` needs.
IN_TERMINAL = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]


def check_rescued(job, outcome):
    report = job.report()
    assert (report["job"]["end"], by_name(report, "calls")["Barrier"]) == ("incomplete", 14)
    assert outcome.warnings == [] and leftovers(job) == []


@pytest.mark.parametrize("wrapper", [[], SCRIPT], ids=["direct", "script"])
def test_abort_with_code_0(job, build, mpi, wrapper):
    check_rescued(job, job.run(job.mpiprof, "run", *wrapper, *mpi.launch(2), build(LEAVES, mpi),
                               "abort", status=None))


def test_ranks_that_die_well_after_their_launcher_has_succeeded(job, build):
    launcher = job.folder.parent / "mpirun"
    launcher.write_text(f'#!/bin/sh\n{MPICH.tool("mpirun")} "$@" &\n'
                        "until [ -e ready ]; do sleep 0.05; done\n")
    launcher.chmod(0o755)
    check_rescued(job, job.run(job.mpiprof, "run", launcher, "-np", 2, build(LEAVES, MPICH), "kill",
                               "touch ready; sleep 0.8"))


def test_a_job_with_a_state_folder_of_its_own(job, build):
    job.state_dir = job.folder.parent / "other"
    check_rescued(job, job.run(job.mpiprof, "run", *MPICH.launch(2), "env",
                               f"MPIPROF_STATE_DIR={job.state_dir}", build(LEAVES, MPICH), "kill",
                               status=None))


def test_a_job_in_the_background_is_left_to_report(job, build):
    script = '"$@" >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.05; done'
    try:
        (line,) = job.run(job.mpiprof, "run", "sh", "-c", script, "sh", *MPICH.launch(2),
                          build(LEAVES, MPICH), "finish",
                          "touch ready; until [ -e go ]; do sleep 0.05; done").warnings
    finally:
        (job.folder / "go").touch()
    assert "has left a job running" in line
    eventually(lambda: leftovers(job) == [])
    assert job.files() == ["go", "profile.json", "profile.txt", "ready"]


def final_warnings(outcome):
    """A process whose state file must grow after its removal also warns, at that moment."""
    return [line for line in outcome.warnings if "held in memory" not in line]


def test_a_state_folder_that_is_removed(job, build, mpi):
    command = [job.mpiprof, "run", *mpi.launch(2), build(LEAVES, mpi)]
    (line,) = final_warnings(job.run(*command, "kill", CLEAR, status=None))
    assert f"were removed from {job.state_dir} during the run" in line
    assert job.files() == []
    assert final_warnings(job.run(*command, "finish", CLEAR)) == []
    assert by_name(job.report(), "calls")["Barrier"] == 14


def test_a_state_folder_that_is_removed_inside_the_launcher(job, build):
    (line,) = final_warnings(job.run(*OPEN_MPI.launch(1), job.mpiprof, "run",
                                     build(LEAVES, OPEN_MPI), "exit", CLEAR, status=None))
    assert f"was removed from {job.state_dir}" in line and "recover" not in line


def test_a_state_folder_that_is_removed_under_a_plain_program(job):
    python = [job.mpiprof, "run", sys.executable, "-c"]
    clear = "import os, shutil; shutil.rmtree(os.environ['MPIPROF_STATE_DIR'])"
    (line,) = final_warnings(job.run(*python, clear + "; os._exit(0)"))
    assert "were removed from" in line
    assert final_warnings(job.run(*python, clear)) == []
    assert job.report()["job"]["end"] == "exit"


def test_a_job_that_dies_with_no_state_file(job, build):
    start, end = job.run(job.mpiprof, "run", "--state-dir", "/proc/none", build(BRIEF, "gcc"),
                         "kill", status=None).warnings
    assert "held in memory" in start and "had no state file" in end


def test_ranks_that_start_nothing(job, build, mpi):
    (line,) = job.run(job.mpiprof, "run", *mpi.launch(2), build(BRIEF, "gcc")).warnings
    assert "loaded the profiler, but none started MPI or OpenMP through it" in line


def test_ranks_that_do_not_load_the_profiler(job, build, mpi):
    hidden = ["-wdir", job.folder, build(BRIEF, "gcc", "-static")]
    (line,) = job.run(job.mpiprof, "run", *mpi.launch(2), *hidden).warnings
    assert "no rank was seen to load the profiler on this host" in line


def test_an_earlier_report_is_not_taken_for_this_run_s(job, build):
    job.run(job.mpiprof, "run", build(BRIEF, "gcc"))
    (line,) = job.run(job.mpiprof, "run", "sh", "-c", "echo {} >profile.2.json").warnings
    assert "found no report" in line


def test_a_log_s_path_that_leads_to_another_file_is_not_written(job, build):
    job.run("sh", "-c", 'exec 5>data; MPIPROF_RUN_LOG=/proc/$$/fd/5 LD_PRELOAD=$0 "$1"; true',
            job.libmpiprof, build(BRIEF, "gcc"), MPIPROF_RUN_STARTED=1)
    assert job.text("data") == ""


@pytest.mark.parametrize("prefix_words", [["-o", ""], ["-o", "[a]*-%e-%j"], ["-o", "."]])
def test_a_report_from_another_host_is_found(job, build, slurm, prefix_words):
    outcome = slurm.run("mpiprof", "run", *prefix_words, *slurm.srun(MPICH, 2),
                        build(LEAVES, MPICH), "finish")
    assert outcome.warnings == [] and len(job.files()) == 2


def test_a_job_that_dies_on_other_hosts(job, build, slurm):
    command = ["mpiprof", "run", *slurm.srun(MPICH, 2), build(LEAVES, MPICH), "kill"]
    assert slurm.run(*command, MPIPROF_STATE_DIR=None, status=None).warnings == []
    assert [rank["host"] for rank in job.report()["ranks"]] == ["n1", "n2"]
    (line,) = slurm.run(*command, MPIPROF_STATE_DIR=None, MPIPROF_SNAPSHOT_EVERY=0,
                        MPIPROF_OUTPUT="without", status=None).warnings
    notice = re.search(r"(\S+) says where to run `mpiprof recover`", line)[1]
    assert "work on n1" in job.text(notice)
    slurm.run("srun", "--nodes=2", "mpiprof", "clean", MPIPROF_STATE_DIR=None)


@pytest.mark.parametrize("options, variables, exported", [
    (["--export=NONE"], {}, ""), (["--kill-on-bad-exit", "--export", "OWN"], {}, "1"),
    ([], {"SLURM_EXPORT_ENV": "NONE"}, "")], ids=["none", "list", "variable"])
def test_an_srun_that_exports_little(job, build, slurm, options, variables, exported):
    show = 'echo "$OWN,$OTHER,$LD_PRELOAD"'
    outcome = slurm.run("env", "LD_PRELOAD=libm.so.6", "mpiprof", "run", *slurm.srun(MPICH, 2),
                        *options, build(LEAVES, MPICH), "finish", show, "--export=NONE", OWN=1,
                        OTHER=2, **variables)
    assert (outcome.warnings, outcome.stdout) == ([], f"{exported},,{job.libmpiprof}\n")
    report = job.report()
    assert by_name(report, "calls")["Barrier"] == 14
    assert report["job"]["command"].endswith(" --export=NONE")


@pytest.mark.parametrize("options", [[], ["--mpi=pmix", "--ntasks=2"]], ids=["one", "pmix"])
def test_a_crash_in_the_shell_of_srun_pty(job, build, slurm, options):
    shell = f'[ "$SLURM_PROCID" != 0 ] || mpiprof run {build(BRIEF, "gcc")} kill; true'
    slurm.run(*IN_TERMINAL, "srun", *options, "--pty", "bash", "-c", shell)
    assert job.report()["job"]["end"] == "incomplete" and leftovers(job) == []


def test_a_crash_in_a_very_deep_folder(job, build):
    job.folder = job.folder.joinpath(*["d" * 200] * 12)
    job.folder.mkdir(parents=True)
    job.run(job.mpiprof, "run", *MPICH.launch(2), build(LEAVES, MPICH), "kill", status=None)
    assert job.files() == ["profile.json", "profile.txt"]
