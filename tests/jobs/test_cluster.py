"""Jobs on two nodes of a real Slurm, which die or are looked into from its login node."""

import json
import re
import shlex
import stat
import time

import pytest

from background import eventually, flowed, started
from harness import MPICH, OPEN_MPI, line_of, only
from recipes import recipes_under

UNEVEN = "rescue/uneven.c"
HOSTS = ["n1", "n1", "n2", "n2"]
FORMS = {"outside": "mpiprof run -o job -- {srun} {app}",
         "inside": "{srun} mpiprof run -o job -- {app}",
         "preload": "export MPIPROF_OUTPUT=job; {srun} env LD_PRELOAD={library} {app}"}


class Uneven:
    """A batch job of that program, which has made some steps."""

    def __init__(self, slurm, build, mpi, form, *options, before="", **variables):
        self.slurm, self.job, self.folder = slurm, slurm.job, slurm.job.folder
        for old in self.folder.glob("pid?"):
            old.unlink()
        srun = shlex.join([*slurm.srun(mpi, 4), "--distribution=block", "--kill-on-bad-exit"])
        line = FORMS[form].format(srun=srun, app=build(UNEVEN, mpi), library=self.job.libmpiprof)
        self.number = slurm.submit(
            f"umask 0; {before}\n{line}", "--nodes=2", "--ntasks=4", "--ntasks-per-node=2",
            "--no-requeue", *options, **{"MPIPROF_STATE_DIR": None, **variables})
        self.ranks = [eventually(lambda: self.process_of(rank)) for rank in range(4)]

    def process_of(self, rank):
        path = self.folder / f"pid{rank}"
        return path.exists() and path.read_text().strip()

    def snapshots(self, host="n?"):
        return sorted(self.folder.glob(f"*.snapshots/{host}-*.snapshot"))

    def writers(self):
        """Their process ids, by host, once each has written."""
        eventually(lambda: len(self.snapshots()) == 2)
        return dict(path.stem.split("-") for path in self.snapshots())

    def signal(self, name, *processes):
        self.slurm.run("sh", "-c", f'kill -{name} "$@"', "sh", *processes, status=None)

    def end(self, way=None):
        if way:
            (self.folder / way).touch()
        return self.slurm.finish(self.number)

    def mpiprof(self, *words, **options):
        return self.slurm.run("mpiprof", *words, **{"MPIPROF_STATE_DIR": None, **options})

    def report(self, name="job"):
        return json.loads(self.mpiprof("report", name, "--format", "json").stdout)

    def leftovers(self):
        return [path.name for path in (*self.folder.glob("*.snapshots"),
                                       *self.folder.glob("*.unfinished"),
                                       *self.slurm.cache.glob("mpiprof/*"))]


def check_whole(report, end="incomplete"):
    assert [rank["host"] for rank in report["ranks"]] == HOSTS
    assert (report["job"]["end"], report["job"]["missing_ranks"]) == (end, [])
    assert report["efficiency"]["mpi_load_balance"] == pytest.approx(0.5, abs=0.1)


def kinds(report):
    return {finding["kind"] for finding in report["findings"]}


def cancel(run):
    run.slurm.run("scancel", run.number)


def reach_time_limit(run):
    """Slurm looks at limits twice a minute."""
    run.slurm.run("scontrol", "update", f"JobId={run.number}", "EndTime=now+1")
    assert "TIME LIMIT" in run.end()


def abort(run):
    run.end("abort")


def kill_one_rank(run):
    run.signal("KILL", run.ranks[3])


def lose_node(run):
    """Its processes stop without a word, and the other node writes twice more."""
    lost = [run.writers()["n2"], *run.ranks[2:]]
    run.signal("STOP", *lost)
    (survivor,) = run.snapshots("n1")
    for _ in range(2):
        written = survivor.stat().st_mtime_ns
        eventually(lambda: survivor.stat().st_mtime_ns != written)
    run.signal("KILL", *lost)
    run.slurm.run("scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=lost")
    run.slurm.run("scontrol", "update", "NodeName=n2", "State=RESUME")


def kill_everything(run):
    run.signal("KILL", *run.writers().values())
    run.slurm.run("scancel", "--full", "--signal=KILL", run.number)


DEATHS = [cancel, reach_time_limit, abort, kill_one_rank, lose_node, kill_everything]
IN_CI = [(cancel, "outside", OPEN_MPI), (abort, "inside", MPICH),
         (kill_one_rank, "preload", OPEN_MPI), (lose_node, "inside", OPEN_MPI),
         (kill_everything, "outside", MPICH)]


@pytest.mark.parametrize("die, form, library", [
    pytest.param(die, form, mpi, id=f"{die.__name__}-{form}-{mpi.name}",
                 marks=[] if (die, form, mpi) in IN_CI else [pytest.mark.wide])
    for die in DEATHS for form in FORMS for mpi in (OPEN_MPI, MPICH)])
def test_a_job_that_dies_is_reported_whole(slurm, build, die, form, library):
    run = Uneven(slurm, build, library, form,
                 MPIPROF_SNAPSHOT_EVERY=1 if die is lose_node else None)
    die(run)
    run.end()
    slurm.wipe_memory()
    report = run.report()
    check_whole(report)
    assert not {"deadlock", "hang"} & kinds(report)
    assert run.leftovers() == []
    assert [path.name for path in run.folder.glob("job*.json")] == ["job.json"]

    text = flowed(run.job.text("job.txt"))
    gaps = [rank["snapshot_gap_s"] for rank in report["ranks"]]
    if die is abort:
        assert report["ranks"][3]["last_call"]["line"] == line_of(UNEVEN, "abort")
        assert report["findings"][0]["title"] == "Rank 3 called MPI_Abort"
    if die is lose_node:
        assert gaps[2:] == [1, 1] and "dead_rank" not in kinds(report)
        assert report["ranks"][0]["wall_s"] > report["ranks"][3]["wall_s"] + 0.9
        assert re.search(r"snapshot of ranks 2-3 on n2 is from [\d.]+ m?s into the run, ", text)
    if die is kill_everything:
        assert gaps == [5] * 4 or form == "outside"
        age = re.search(r"snapshot of ranks [02]-3 (?:on n2 )?is from (\S+) s into the run", text)
        assert float(age[1]) == pytest.approx(5, abs=0.5)


def test_the_manual_s_commands_reach_a_job_from_the_login_node(slurm, build, tmp_path):
    run = Uneven(slurm, build, OPEN_MPI, "inside", MPIPROF_SNAPSHOT_EVERY=1, MPIPROF_REPORT_AFTER=2)
    run.writers()
    (folder,) = run.folder.glob("*.snapshots")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *run.snapshots())] == [
        0o700, 0o600, 0o600]
    eventually((run.folder / "job.early.txt").exists)
    assert [rank["host"] for rank in run.report("job.early.json")["ranks"]] == HOSTS
    (run.folder / "job.early.json").unlink()
    (run.folder / "job.early.txt").unlink()

    commands = recipes_under("rescue.md", "From a login node")[0].replace("1234567", run.number)
    watch, *others = (shlex.split(line, comments=True) for line in commands.splitlines())
    # Only its number can lead from that folder to the job.
    elsewhere = [*slurm.login, "env", f"--chdir={tmp_path}"]
    with started(run.job, *elsewhere, *watch, MPIPROF_STATE_DIR=None) as watcher:
        said = {words[1]: run.mpiprof(*words[1:]) for words in others}
        assert "on 4 of its 4 ranks" in run.mpiprof("control", "stop", "job").stdout
        assert "profile stopped, so that MPI calls are not seen: ranks 0-3" in flowed(
            run.mpiprof("status", "--job", run.number).stdout)
        run.end("finish")
        watched = flowed(watcher.outcome().stdout)
    assert f"In batch job {run.number}, on 2 hosts." in watched
    assert "4 ranks, running for" in watched and watched.endswith("The job has ended.")
    assert "Parallel efficiency" in watched and f"uneven.c:{line_of(UNEVEN, 'step')}" in watched
    assert "still running" in said["report"].stderr and "4 ranks" in said["report"].stdout
    assert "on 4 of its 4 ranks" in said["control"].stdout
    check_whole(run.report("job.dump1"), "dump")
    check_whole(run.report("job.early"))
    check_whole(run.report(), "finalize")
    assert run.leftovers() == [] and slurm.files_in_memory() == []


def test_run_finds_every_host_in_a_shared_state_folder(slurm, build, job):
    run = Uneven(slurm, build, MPICH, "outside", MPIPROF_STATE_DIR=job.state_dir,
                 MPIPROF_SNAPSHOT_EVERY=0)
    said = run.end("abort")
    assert "mpiprof: the report is" in said and len(re.findall("^mpiprof: ", said, re.M)) == 1
    check_whole(job.report("job.json"))
    assert run.leftovers() == job.state_files() == []


@pytest.mark.wide
def test_run_reports_every_host_before_the_limit(slurm, build):
    run = Uneven(slurm, build, MPICH, "outside", MPIPROF_REPORT_AFTER=3)
    eventually((run.folder / "job.early.txt").exists)
    check_whole(run.report("job.early.json"))
    run.end("finish")
    assert run.leftovers() == []


@pytest.mark.wide
def test_the_hosts_write_just_before_the_job_s_end_time(slurm, build):
    """This Slurm is too old to set the variable."""
    run = Uneven(slurm, build, MPICH, "inside", MPIPROF_SNAPSHOT_EVERY=1000,
                 before="export SLURM_JOB_END_TIME=$(($(date +%s) + 14)); date +%s.%N >began")
    eventually(lambda: [path.stat().st_size > 5000 for path in run.snapshots()] == [True] * 2)
    kill_everything(run)
    written_s = [path.stat().st_mtime - float((run.folder / "began").read_text())
                 for path in run.snapshots()]
    assert all(10 <= each < 14 for each in written_s)
    run.end()
    check_whole(run.report())


@pytest.mark.wide
def test_a_job_that_was_taken_for_dead_still_gets_its_report(slurm, build):
    run = Uneven(slurm, build, MPICH, "inside", MPIPROF_SNAPSHOT_EVERY=1)
    processes = [*run.writers().values(), *run.ranks]
    run.signal("STOP", *processes)
    check_whole(run.report())
    run.signal("CONT", *processes)
    run.end("finish")
    assert run.report()["job"]["end"] == "finalize"
    assert [path.name for path in run.folder.glob("job*.json")] == ["job.json"]
    assert run.leftovers() == []


@pytest.mark.wide
def test_part_of_a_job_is_not_shown_as_the_job(slurm, build):
    run = Uneven(slurm, build, MPICH, "inside")
    cancel(run)
    run.end()
    eventually(lambda: slurm.files_in_memory() == [])
    (lost,) = run.snapshots("n2")
    saved = lost.read_bytes()
    lost.write_bytes(saved[:-100])
    outcome = run.mpiprof("report", "job")
    assert "it is truncated or damaged" in outcome.stderr
    assert "PART OF THE JOB: the figures are of only 2 of its 4 ranks" in outcome.stdout
    assert "efficiency" not in outcome.stdout
    assert run.report("job.json")["efficiency"]["mpi_load_balance"] is None
    lost.write_bytes(saved)
    check_whole(run.report())
    assert run.leftovers() == []


@pytest.mark.wide
def test_jobs_that_share_a_prefix_are_kept_apart(slurm, build):
    """The first dies and is not looked at, the second ends well, and the third dies."""
    numbers = []
    for ending in (cancel, None, cancel):
        run = Uneven(slurm, build, MPICH, "inside")
        numbers.append((run.number, int(run.ranks[3])))
        ending(run) if ending else run.end("finish")
        run.end()
        (run.folder / "finish").unlink(missing_ok=True)
        time.sleep(1)  # jobs are put in order by the second in which they began
        if len(numbers) > 1:
            assert only(run.report()["ranks"], rank=3)["pid"] == numbers[-1][1]
    first = run.report(numbers[0][0])
    check_whole(first)
    assert only(first["ranks"], rank=3)["pid"] == numbers[0][1]
    assert run.report("job.json")["job"]["end"] == "finalize" and run.leftovers() == []


@pytest.mark.wide
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_job_is_found_before_its_first_snapshots(slurm, build, is_killed):
    run = Uneven(slurm, build, MPICH, "inside", MPIPROF_SNAPSHOT_EVERY=1000)
    (announcement,) = eventually(run.snapshots)
    if not is_killed:
        check_whole(run.report(run.number))
        run.end("finish")
        assert run.leftovers() == []
        return
    # The cluster has its own process ids, and no other job.
    found = slurm.run("sh", "-c", "grep -l 'snapshot-write[r]' /proc/*/cmdline", status=None)
    writers = re.findall(r"\d+", found.stdout)
    assert len(writers) == 2 and announcement.stem.partition("-")[2] in writers
    run.signal("KILL", *writers, *run.ranks)
    run.end()
    slurm.wipe_memory()
    assert "killed before its hosts wrote" in run.mpiprof("report", "job", status=1).stderr
    assert run.snapshots() == []
