"""A report replaces only an earlier run's report, and none that is worth more."""

import os
import shutil
import struct

import pytest

from background import started, status_with
from harness import MPICH, SOURCE_ROOT
from test_dying import ENDINGS, WAITING, go

FIRST, SECOND = ["profile.json", "profile.txt"], ["profile.2.json", "profile.2.txt"]
USERS = {"profile.json": '{"mesh": 1}\n', "profile.txt": "notes\n"}


@pytest.fixture
def run(job, build):
    """Runs a short program that ends as its words say, and gives what mpiprof printed."""
    program = build("rescue/brief.c", "gcc")

    def run(*words, **variables):
        return job.run(job.mpiprof, "run", "--summary=off", program, *words, status=None,
                       **variables).stderr
    return run


def label(job, profile="profile"):
    return job.report(profile)["job"]["command"].partition(" ")[2]


@pytest.mark.parametrize("name", USERS)
def test_the_user_s_own_file_stays(job, run, name):
    (job.folder / name).write_text(USERS[name])
    for words in "first", "again":
        assert run(words) == (f"mpiprof: the report is in {job.folder}/profile.2.txt ({name} is "
                              "not a report that mpiprof wrote, and is kept)\n")
        assert (job.files(), label(job, "profile.2")) == (SECOND + [name], words)
    assert job.text(name) == USERS[name]


def test_a_log_that_holds_a_summary_is_the_user_s(job, run):
    log = run(MPIPROF_OUTPUT="other") + "step 1\n" + job.text("other.txt")
    (job.folder / "profile.txt").write_text(log)
    run()
    assert job.text() == log


@pytest.mark.parametrize("stored", ["version1.json", "version1_incomplete.json"])
def test_a_report_of_an_earlier_version_is_replaced(job, run, stored):
    shutil.copyfile(SOURCE_ROOT / "tests/data" / stored, job.folder / "profile.json")
    assert (run("new"), job.files(), label(job)) == ("", FIRST, "new")


@pytest.mark.parametrize("failure", ["kill", "fail"])
def test_a_failed_rerun_keeps_the_good_report(job, run, failure):
    run(failure)
    assert (run(failure), run("good"), job.files()) == ("", "", FIRST)
    for _ in range(2):
        assert "profile.json is of a run that ended well" in run(failure)
    assert (job.files(), label(job), label(job, "profile.2")) == (SECOND + FIRST, "good", failure)


def test_a_numbered_name_that_was_asked_for_stays(job, run):
    run("second case", MPIPROF_OUTPUT="profile.2")
    run("good")
    assert "profile.3.txt" in run("kill") and label(job, "profile.2") == "second case"


def test_permissions_are_kept(job, run):
    run("old")
    modes = {"profile.json": 0o600, "profile.txt": 0o664}
    for name, mode in modes.items():
        (job.folder / name).chmod(mode)
    run("new")
    assert {name: (job.folder / name).stat().st_mode & 0o777 for name in job.files()} == modes
    (job.folder / "profile.json").chmod(0o400)
    assert "is protected" in run("newer") and label(job) == "new"


def test_an_access_list_is_kept(job, run):
    no_id = 0xffffffff
    entries = [(1, 6, no_id), (2, 4, os.getuid()), (4, 0, no_id), (16, 4, no_id), (32, 0, no_id)]
    access_list = struct.pack("I", 2) + b"".join(struct.pack("HHI", *entry) for entry in entries)
    run("old")
    try:
        os.setxattr(job.folder / "profile.json", "system.posix_acl_access", access_list)
    except OSError:
        pytest.skip("the temporary folder has no access control lists")
    run("new")
    assert label(job) == "new"
    assert os.getxattr(job.folder / "profile.json", "system.posix_acl_access") == access_list


@pytest.mark.parametrize("target", ["kept.json", "absent.json"])
def test_a_link_is_neither_replaced_nor_followed(job, run, target):
    run("kept", MPIPROF_OUTPUT="kept")
    (job.folder / "profile.json").symlink_to(target)
    assert "is a symbolic link" in run("new")
    assert os.readlink(job.folder / "profile.json") == target and label(job, "kept") == "kept"


@pytest.mark.parametrize("steps, later", [
    ([{"SLURM_JOB_ID": 7}] * 2, {"SLURM_JOB_ID": 8}),
    ([{"SLURM_JOB_ID": task, "SLURM_ARRAY_JOB_ID": 7} for task in (8, 7)], {}),
    ([{"PBS_JOBID": f"7[{task}].head"} for task in (1, 2)], {"PBS_JOBID": "70.head"}),
    ([{"LSB_JOBID": 7}] * 2, {"LSB_JOBID": 8}),
], ids=["slurm", "slurm-array", "pbs-array", "lsf"])
def test_each_step_of_a_batch_job_keeps_its_report(job, run, steps, later):
    run("first", **steps[0])
    assert "is from the same batch job" in run("second", **steps[1])
    assert (label(job), label(job, "profile.2")) == ("first", "second")
    assert (run("later", **later), label(job)) == ("", "later")


def test_a_rank_without_the_batch_system_s_variables_knows_its_job(job, build):
    for words in "first", "second":
        job.run(job.mpiprof, "run", "-o", "job-%j", "env", "-u", "PBS_JOBID",
                build("rescue/brief.c", "gcc"), words, PBS_JOBID=7)
    assert (label(job, "job-7"), label(job, "job-7.2")) == ("first", "second")


def test_steps_under_slurm_in_turn_and_at_once(job, build, slurm):
    step = f"srun --overlap --mpi=pmi2 -n 2 {build('mpi/ring.c', MPICH)} 0"
    outer = "mpiprof run -o job-%j"
    inner = step.replace("-n 2", f"-n 2 {outer}")
    slurm.run("salloc", "--quiet", "--nodes=2", "sh", "-c",
              f"{outer} {step} a; {inner} b & {outer} {step} c; wait")
    assert sorted(label(job, path) for path in job.folder.glob("job-*.json")) == [
        "0 a", "0 b", "0 c"]


def test_an_early_report_and_a_dump_keep_the_user_s_files(job, build):
    for name in "profile.early.json", "profile.dump1.txt":
        (job.folder / name).write_text("notes\n")
    with started(job, job.mpiprof, "run", *MPICH.launch(3), build(ENDINGS, MPICH), "finish") as run:
        status_with(job, *WAITING)
        assert "profile.early.2.txt" in job.run(job.mpiprof, "recover").stderr
        assert "profile.dump1.2.txt" in job.run(job.mpiprof, "control", "dump").stderr
        go(job)
        run.outcome()
    assert job.text("profile.early.json") == job.text("profile.dump1.txt") == "notes\n"


def test_merge_keeps_the_user_s_file(job, run):
    run(MPIPROF_OUTPUT="part")
    (job.folder / "profile.json").write_text(USERS["profile.json"])
    for _ in range(2):
        assert "profile.2.txt" in job.run(job.mpiprof, "merge", "part", "-o", "profile").stderr
    assert job.text("profile.json") == USERS["profile.json"]


def test_recover_keeps_a_good_report_and_a_notice_that_is_another_s(job, build, run):
    run("good", MPIPROF_OUTPUT="good")
    with started(job, *MPICH.launch(3), job.mpiprof, "run", build(ENDINGS, MPICH), "kill") as died:
        status_with(job, *WAITING)
        go(job)
        died.outcome()
    status_with(job, "died after")
    (notice,) = job.folder.glob("*.unfinished")
    notice.write_text(notice.read_text().replace(" work on ", " work on another-"))
    assert "good.2.txt" in job.run(job.mpiprof, "recover", "-o", "good").stderr
    assert label(job, "good") == "good" and notice.exists()
