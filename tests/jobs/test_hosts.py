"""Jobs over two hosts that are reached by ssh, and that share no state folder."""

import os

import pytest

from background import eventually, started, status_with
from harness import MPICH, OPEN_MPI, by_name
from hosts import two_hosts
from test_dying import ENDINGS, check_report, go


@pytest.fixture
def on_first(job, tmp_path):
    """The words that run a command on the first host."""
    tools = tmp_path / "tools"
    tools.mkdir()
    del job.environment["MPIPROF_STATE_DIR"]
    job.environment.update(PATH=f"{tools}:{job.mpiprof.parent}:{os.environ['PATH']}",
                           OMPI_MCA_btl_tcp_if_include="eth0", UCX_TLS="tcp,self",
                           TMPDIR="/dev/shm")
    with two_hosts(tools) as enter:
        yield [*enter, "env", f"--chdir={job.folder}"]


def launch(mpi, hosts, *program, options=()):
    """One rank for each of the hosts, in their order."""
    if not mpi.is_open_mpi:
        return [*mpi.launch(len(hosts)), "-launcher", "ssh", "-host", ",".join(hosts), *program]
    parts = [word for host in hosts for word in (":", "-np", 1, "-host", host, *program)]
    return [mpi.tool("mpirun"), "--oversubscribe", *options, *parts[1:]]


def states_on(job, on_first, host):
    return job.run(*on_first, "ssh", host, "find /dev/shm -name '*.state'").stdout.split()


def test_run_reaches_the_other_host_through_a_script(job, build, mpi, on_first):
    outcome = job.run(*on_first, "mpiprof", "run", "-o", "both", "sh", "-c", '"$@"; true', "sh",
                      *launch(mpi, ["second", "first"], build("mpi/ring.c", mpi)))
    assert (outcome.warnings, outcome.stdout) == ([], "sum 1\n")
    report = job.report("both")
    assert [rank["host"] for rank in report["ranks"]] == ["second", "first"]
    assert by_name(report, "bytes_received")["Irecv"] == 4000
    assert states_on(job, on_first, "first") == states_on(job, on_first, "second") == []


@pytest.mark.parametrize("ranks", [2, 4])
def test_the_merge_does_not_hang_mpich_s_finalize(job, build, on_first, ranks):
    """Rank 1 gets the merge's last message together with a request to flush the connection. Of
    four ranks, one might also finish before rank 1 asks it for a flush."""
    slow = build("tools/slow_progress.c", "gcc", "-shared", "-fPIC")
    script = f'[ $PMI_RANK != 1 ] || LD_PRELOAD="$LD_PRELOAD {slow}"; exec "$0"'
    command = launch(MPICH, ["first", "second"] * (ranks // 2), "sh", "-c", script,
                     build("mpi/silent.c", MPICH))
    assert job.run(*on_first, "mpiprof", "run", *command).warnings == []
    assert job.report()["job"]["end"] == "finalize"


@pytest.mark.parametrize("options, variables, file, expected", [
    (["-x", "OWN"], {}, "", "1 exact"),
    ([], {"OMPI_MCA_mca_base_env_list": "OWN"}, "", "1 exact"),
    (["--mca", "mca_base_env_list", "OWN"], {}, "", "1"),
    ([], {}, "mca_base_env_list = OWN\n", "1"),
    (["--tune", ".openmpi/mca-params.conf"], {}, "-x OWN\n", "1"),
], ids=["x", "variable", "option", "file", "tune"])
def test_open_mpi_still_passes_on_the_user_s_variables(job, on_first, options, variables, file,
                                                       expected):
    (job.folder / ".openmpi").mkdir()
    (job.folder / ".openmpi/mca-params.conf").write_text(file)
    command = launch(OPEN_MPI, ["second"], "sh", "-c", "echo $OWN $MPIPROF_TIMING", options=options)
    outcome = job.run(*on_first, "mpiprof", "run", "--timing=exact", *command, OWN=1,
                      HOME=job.folder, **variables)
    assert outcome.stdout == expected + "\n"
    (line,) = outcome.stderr.splitlines()
    assert "no rank was seen to load the profiler on this host" in line


def test_run_reports_the_other_host_of_a_job_that_died(job, build, mpi, on_first):
    command = launch(mpi, ["first", "second", "second"], build(ENDINGS, mpi), "abort")
    with started(job, *on_first, "mpiprof", "run", *command) as run:
        status_with(job, r"inside MPI_Recv for (\d\d\d ms|[\d.]+ s)", "inside MPI_Barrier",
                    "rank 1: outside", through=on_first)
        go(job)
        assert run.outcome().warnings == []
    check_report(job, "abort")
    assert not list(job.folder.glob("*.snapshots"))
    job.run(*on_first, "ssh", "second", "mpiprof clean")
    assert states_on(job, on_first, "first") == states_on(job, on_first, "second") == []


def test_hosts_agree_on_another_folder_if_theirs_is_taken(job, build, on_first, tmp_path):
    def snapshots():
        return list(job.folder.glob("*.snapshots/*.snapshot"))

    command = launch(MPICH, ["first", "second", "second"], build(ENDINGS, MPICH), "abort")
    with started(job, *on_first, "mpiprof", "run", *command, MPIPROF_SNAPSHOT_EVERY=0.1,
                 XDG_CACHE_HOME=tmp_path / "cache") as run:
        eventually(lambda: len(snapshots()) == 2 and (job.folder / "ready").exists())
        taken = snapshots()[0].parent
        taken.chmod(0o777)
        eventually(lambda: len(snapshots()) == 4)
        for stale in taken.iterdir():
            stale.unlink()
        other, = set(job.folder.glob("*.snapshots")) - {taken}
        assert other.stat().st_mode & 0o777 == 0o700
        go(job)
        assert run.outcome().warnings == []
    assert [rank["host"] for rank in job.report()["ranks"]] == ["first", "second", "second"]
    assert list(job.folder.glob("*.snapshots")) == [taken] and not list(taken.iterdir())
    assert not list(tmp_path.glob("cache/mpiprof/*.snapshots"))
