"""Jobs that a site profiles through the module file, into a folder that all its users share."""

import json
import os
import re
import shlex
import shutil
import signal
import stat
import struct
import tempfile
from pathlib import Path

import pytest

from background import eventually, started
from harness import MPICH, PROGRAMS, by_name, only
from hosts import require_namespaces
from test_dying import ENDINGS, go
from test_hosts import launch, on_first  # noqa: F401  (a fixture)


@pytest.fixture
def log(job, tmp_path):
    folder = tmp_path / "log %j"
    folder.mkdir()
    folder.chmod(0o1777)
    del job.environment["MPIPROF_OUTPUT"]
    job.environment["MPIPROF_LOG_DIR"] = str(folder)
    return folder


def listed(job, folder):
    return json.loads(job.run(job.mpiprof, "list", folder, "--format", "json").stdout)


def assert_no_trace_of_the_profiler(job, outcome):
    assert (outcome.stderr, job.files(), job.state_files()) == ("", [], [])


def test_the_module_saves_jobs_and_nothing_else(job, prefix, mpi, log, tmp_path):
    installed, = (prefix / "share/modulefiles/mpiprof-log").iterdir()
    own = tmp_path / "modules/mpiprof-log" / installed.name
    own.parent.mkdir(parents=True)
    own.write_text(re.sub(r"(?m)^set log_dir .*", f"set log_dir {{{log}}}", installed.read_text()))
    outcome = job.run("bash", "-ec", f"""
        source /usr/share/modules/init/bash
        module use {tmp_path}/modules
        module load mpiprof-log
        umask 0
        {mpi.tool("mpicc")} -g {PROGRAMS}/mpi/ring.c -o {tmp_path}/ring
        python3 -c 'import os; os.system("ls | sort")'
        test -z "$(ls -A "$MPIPROF_LOG_DIR")"
        SLURM_JOB_ID=77 {shlex.join(mpi.launch(2))} {tmp_path}/ring >/dev/null
        mpiprof list --format json
        module unload mpiprof-log
        test -z "$LD_PRELOAD$MPIPROF_LOG_DIR" """, MPIPROF_LOG_DIR=None, HOME=tmp_path)
    assert_no_trace_of_the_profiler(job, outcome)
    saved, = log.iterdir()
    assert re.fullmatch(r"mpiprof-ring-2r-77-[0-9a-f]{16}\.json", saved.name)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert by_name(job.report(saved), "calls")["Send"] == 10
    only(json.loads(outcome.stdout)["jobs"], path=str(saved), ranks=2, batch_job="77", old=False)


def test_mpirun_takes_the_module_to_other_hosts(job, build, mpi, log, on_first):  # noqa: F811
    outcome = job.run(*on_first, "env", f"LD_PRELOAD={job.libmpiprof}",
                      *launch(mpi, ["first", "second"], build("mpi/ring.c", mpi)))
    assert (outcome.stderr, job.files()) == ("", [])
    only(listed(job, log)["jobs"], ranks=2, hosts=2, missing_rank_count=0)


@pytest.fixture
def program(build):
    return build("openmp/minimal.c", "clang", "-fopenmp")


def test_processes_with_one_name_and_number_keep_their_own_profiles(job, program, log):
    require_namespaces()
    alone = f"unshare --user --map-root-user --pid --fork --mount-proc {program}"
    outcome = job.preloaded("sh", "-c", f"for _ in 1 2 3 4; do {alone} & done; wait",
                            SLURM_JOB_ID=5, MPIPROF_STATE_DIR=None)
    assert (outcome.stderr, job.files()) == ("", [])
    assert len(listed(job, log)["jobs"]) == len(list(log.iterdir())) == 4


def test_a_user_who_asks_gets_a_report(job, program, log):
    for command, variables in [([job.mpiprof, "run", program], {"SLURM_JOB_ID": 1}),
                               ([program], {"MPIPROF_OUTPUT": "asked"}),
                               ([program], {"MPIPROF_TRACE": "on", "SLURM_JOB_ID": 2})]:
        assert "the report is in" in job.preloaded(*command, **variables).stderr
    assert [name for name in job.files() if name.endswith(".txt")] == [
        "asked.txt", "mpiprof-minimal-1r-1.txt", "mpiprof-minimal-1r-2.txt"]
    assert list(log.iterdir()) == []
    assert "cannot open" in job.preloaded(job.mpiprof, "report", "absent", status=1).stderr


def test_a_summary_and_a_mistyped_setting_are_still_printed(job, program, log):
    stderr = job.preloaded(program, MPIPROF_SUMMARY=" Yes").stderr
    saved, = log.iterdir()
    assert "Time summed over all threads" in stderr and f"the profile is in {saved}\n" in stderr
    warning, = job.preloaded(program, MPIPROF_OUTPT="x").stderr.splitlines()
    assert "MPIPROF_OUTPT is not a setting" in warning


def test_short_runs_can_be_left_out(job, program, log):
    assert_no_trace_of_the_profiler(job, job.preloaded(program, MPIPROF_LOG_AFTER="100"))
    assert list(log.iterdir()) == []
    job.preloaded(program, MPIPROF_LOG_AFTER="0.000001")
    assert len(list(log.iterdir())) == 1


@pytest.mark.parametrize("spoil", ['mount -t tmpfs -o ro tmpfs "$0"',
                                   'mount -t tmpfs -o size=4k tmpfs "$0"',
                                   'rmdir "$0"', 'rmdir "$0"; : >"$0"'],
                         ids=["read-only", "full", "missing", "file"])
def test_a_bad_folder_neither_harms_nor_clutters(job, build, log, tmp_path, spoil):
    require_namespaces()
    command = [*MPICH.launch(2), build("mpi/ring.c", MPICH)]
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    script = f'{spoil}; LD_PRELOAD={job.libmpiprof} "$@"; ! test -d "$0" || ls -A "$0"'
    outcome = job.run("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", script, log,
                      *command, TMPDIR=temporary)
    assert outcome.stdout == job.run(*command).stdout and list(temporary.iterdir()) == []
    assert_no_trace_of_the_profiler(job, outcome)


def endings(job, build, ending):
    return started(job, *MPICH.launch(3), "env", f"LD_PRELOAD={job.libmpiprof}",
                   build(ENDINGS, MPICH), ending, MPIPROF_SNAPSHOT_EVERY=0.1)


def with_a_gigabyte_of_zeros(snapshot):
    """Adds one run to its first state; see cli/snapshots/file.h."""
    start = 4304
    state_bytes, packed_bytes = struct.unpack_from("=QQ", snapshot, start)
    end = start + 24 + packed_bytes
    return (snapshot[:start] + struct.pack("=QQ", 1 << 30, packed_bytes + 8)
            + snapshot[start + 16:end] + struct.pack("=Q", ((1 << 30) - state_bytes) // 8 << 32)
            + snapshot[end:])


def test_a_job_that_dies_is_listed_once(job, build, log):
    with endings(job, build, "abort") as run:
        eventually(lambda: [row for row in listed(job, log)["jobs"]
                            if row["may_be_running"] and not row["missing_rank_count"]])
        eventually((job.folder / "ready").exists)
        go(job)
        assert "mpiprof" not in run.outcome().stderr
    eventually(lambda: not job.state_files())
    folder, = log.iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700 and job.files() == ["go", "ready"]
    died, = listed(job, log)["jobs"]
    only([died], path=str(folder), end="incomplete", may_be_running=False, ranks=3)
    assert died["lost_core_hours"] > 0
    assert re.search(rf"unfinished +{folder.name}\n", job.run(job.mpiprof, "list").stdout)

    copy = shutil.copytree(folder, job.folder / "copy")
    useful_share = job.report(folder)["efficiency"]["parallel"] * 3 / died["cores"]
    assert died["lost_share"] == pytest.approx(1 - useful_share)
    saved, = log.iterdir()
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    only(listed(job, log)["jobs"], path=str(saved), lost_core_hours=died["lost_core_hours"])

    snapshot, = copy.rename(folder).glob("*.snapshot")
    whole = snapshot.read_bytes()
    for size in len(whole) // 2, 1 << 30:
        snapshot.write_bytes(whole)
        os.truncate(snapshot, size)
        only(listed(job, log)["other_files"], path=str(folder), status="damaged")
    snapshot.write_bytes(with_a_gigabyte_of_zeros(whole))
    only(listed(job, log)["other_files"], path=str(folder), status="damaged")


def test_snapshots_that_outlive_a_good_profile_do_not_count_twice(job, build, log):
    with endings(job, build, "finish") as run:
        snapshot, = eventually(lambda: list(log.glob("*/*.snapshot")))
        os.kill(int(snapshot.stem.rpartition("-")[2]), signal.SIGKILL)
        go(job)
        assert run.outcome().status == 0
    found = listed(job, log)
    assert [row["end"] for row in found["jobs"]] == ["finalize"]
    only(found["other_files"], path=str(snapshot.parent), status="superseded")


def test_a_job_that_dies_with_no_log_folder_leaves_nothing(job, build, log):
    log.rmdir()
    with endings(job, build, "abort") as run:
        eventually((job.folder / "ready").exists)
        go(job)
        assert "mpiprof" not in run.outcome().stderr
    eventually(lambda: not job.state_files())
    assert job.files() == ["go", "ready"] and not log.exists()


def test_the_doctor_checks_the_folder(job, log):
    def verdict():
        return " ".join(job.run(job.mpiprof, "doctor", status=None).stdout.split())

    assert "Jobs are saved in" in verdict() and list(log.iterdir()) == []
    log.chmod(0o777)
    assert "Anyone can remove the profiles" in verdict()
    log.rmdir()
    assert "cannot be written (No such file or directory), so no job" in verdict()


def test_users_cannot_read_or_redirect_each_others_profiles(job, prefix, program):
    if os.geteuid() != 0:
        pytest.skip("only root can run jobs as two other users")
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        os.chmod(top, 0o1777)
        for part in "bin", "lib":
            shutil.copytree(prefix / part, f"{top}/{part}", symlinks=True,
                            ignore=shutil.ignore_patterns("mpi-*.so"))
        shutil.copy(program, top)
        log, kept = Path(top, "log"), Path(top, "kept")
        log.mkdir()
        log.chmod(0o1777)

        def as_user(user, *command):
            return job.run("setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "env",
                           f"--chdir={top}", f"LD_PRELOAD={top}/lib/libmpiprof.so", *command,
                           MPIPROF_OUTPUT=None, MPIPROF_LOG_DIR=log, SLURM_JOB_ID=9,
                           MPIPROF_STATE_DIR=f"{top}/state{user}", LD_LIBRARY_PATH=f"{top}/lib")

        as_user(60001, "sh", "-c", "echo kept >kept; ./minimal")
        first, = log.iterdir()
        as_user(60002, "ln", "-s", kept, log / "mpiprof-minimal-1r-9.json")
        as_user(60002, "./minimal")
        as_user(60001, "./minimal")
        assert kept.read_text() == "kept\n" and first.stat().st_uid == 60001
        assert sorted(row["user"] for row in listed(job, log)["jobs"]) == ["60001"] * 2 + ["60002"]
        own = json.loads(as_user(60002, "bin/mpiprof", "list", "--format", "json").stdout)
        assert [row["user"] for row in own["jobs"]] == ["60002"]
        assert (own["totals"]["unreadable"], own["totals"]["foreign"]) == (2, 1)
