"""Jobs in which a rank lacks the profiler or is late, under each launcher."""

import contextlib
import os

import pytest

from background import eventually, started
from expectations import require_function
from harness import MPICH, OPEN_MPI, PROGRAMS, SOURCE_ROOT, by_name
from hosts import require_namespaces
from test_hosts import launch as launch_on, on_first  # noqa: F401

WILDCARDS = "roll_call/wildcards.c"
MERGE = SOURCE_ROOT / "libmpiprof/backend/merge"
LATE_S = 6  # longer than the ranks have for signing in a folder

# Preloads $0 unless the rank is in $WITHOUT.
PRELOAD = """
case " $WITHOUT " in *" ${PMIX_RANK:-${PMI_RANK:-$PMI_ID}} "*) exec "$@";; esac
LD_PRELOAD=$0 exec "$@"
"""


def ranks_of(job, program):
    return ["sh", "-c", PRELOAD, job.libmpiprof, program]


def without_store(ranks):
    """Hydra then gives the ranks an address to connect to, in place of PMI_FD."""
    return [MPICH.tool("mpirun"), "-pmi-port", "-np", ranks]


@pytest.fixture(params=["mpirun", "srun"])
def launch(request, job, mpi):
    """Gives the words that start that many ranks."""
    if request.param == "mpirun":
        return mpi.launch
    slurm = request.getfixturevalue("slurm")
    return lambda ranks: [*slurm.login, *slurm.srun(mpi, ranks)]


def check_report(job, ranks, missing=(), profile="profile.json"):
    report = job.report(profile)
    assert (report["job"]["ranks"], report["job"]["missing_ranks"]) == (ranks, list(missing))
    assert by_name(report, "calls")["Send"] == ranks - len(missing)


def check_whole(job, outcome, ranks):
    assert (outcome.stdout, outcome.warnings) == ("done\n", [])
    check_report(job, ranks)
    assert (job.files(), job.state_files()) == (["profile.json", "profile.txt"], [])


def check_partial(job, outcome, ranks, missing, profile="profile.json"):
    (warning,) = outcome.warnings
    assert f"only {ranks - len(missing)} of the {ranks} ranks" in warning
    assert outcome.stdout == "done\n" and job.state_files() == []
    check_report(job, ranks, missing, profile)


def check_recoverable(job, outcome, ranks, missing):
    assert outcome.stdout == "done\n" and job.files() == []
    assert len([line for line in outcome.warnings if f"not all {ranks} ranks" in line]) == 1
    job.run(job.mpiprof, "recover")
    check_report(job, ranks, missing)


@pytest.mark.parametrize("missing", [[0], [1], [2], [0, 1]], ids=str)
def test_some_ranks_lack_the_library(job, build, mpi, launch, missing):
    outcome = job.run(*launch(3), *ranks_of(job, build(WILDCARDS, mpi)),
                      WITHOUT=" ".join(map(str, missing)))
    check_partial(job, outcome, 3, missing)


def test_nothing_reaches_a_late_rank_s_wildcards(job, build, mpi, launch):
    command = *launch(3), *ranks_of(job, build(WILDCARDS, mpi))
    check_partial(job, job.run(*command, WITHOUT=0, LATE_RANK=2, LATE_S=1), 3, [0])
    check_whole(job, job.run(*command, LATE_RANK=0, LATE_S=1), 3)


def test_keys_that_are_fetched_on_demand(job, build, on_first):  # noqa: F811
    """As in very large jobs, and always between hosts under Open MPI 5's mpirun."""
    command = launch_on(OPEN_MPI, ["first", "second", "second"], "env", "WITHOUT=1",
                        "MPIPROF_OUTPUT=profile", *ranks_of(job, build(WILDCARDS, OPEN_MPI)),
                        options=["--mca", "pmix_base_async_modex", "1",
                                 "--mca", "pmix_base_collect_data", "0"])
    check_partial(job, job.run(*on_first, *command), 3, [1])


def test_a_rank_whose_back_end_is_missing(job, build, mpi, tmp_path):
    lib = tmp_path / "lib"
    job.run("sh", "-c", 'mkdir $1 && cp -a $0/libmpiprof*.so* $1', job.lib, lib)
    program = build(WILDCARDS, mpi)
    outcome = job.run(*mpi.launch(2), *ranks_of(job, program), ":", "-np", 1, "env",
                      f"LD_PRELOAD={lib}/libmpiprof.so:{lib}/libmpiprof-core.so", program)
    assert outcome.stdout == "done\n"
    check_report(job, 3, [2])


def test_a_spawned_rank_lacks_the_library(job, build):
    program = build(WILDCARDS, OPEN_MPI, "-DSPAWN")
    outcome = job.run(*OPEN_MPI.launch(1), program, *ranks_of(job, program), WITHOUT=1)
    (profile,) = job.folder.glob("profile.spawned-*.json")
    check_partial(job, outcome, 3, [1], profile)


@contextlib.contextmanager
def name_server(job, mpi):
    """Gives the words that launch three ranks with it. It has a network of its own."""
    require_namespaces()
    address = job.folder.parent / "address"
    if mpi.is_open_mpi:
        server = f"ompi-server --no-daemonize --report-uri {address}"
        options = ["--ompi-server", f"file:{address}"]
    else:
        server, options = "hydra_nameserver -port 6392", ["-nameserver", "localhost:6392"]
    script = ("PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ip address add 127.0.0.2/8 dev lo; "
              f"exec {server}")
    job.environment.update(OMPI_MCA_oob_tcp_if_include="lo", TMPDIR=job.folder.parent)
    with started(job, "unshare", "--user", "--map-root-user", "--net", "sh", "-c", script) as run:
        enter = ["nsenter", f"--target={run.pid}", "--user", "--preserve-credentials", "--net"]
        eventually(lambda: address.exists() and address.read_text() if mpi.is_open_mpi else
                   ":6392" in job.run(*enter, "ss", "-ltn", status=None).stdout)
        launcher, *rest = mpi.launch(3)
        yield [*enter, launcher, *options, *rest]


def test_jobs_that_share_a_name_server(job, build, mpi):
    if mpi not in (OPEN_MPI, MPICH):
        pytest.skip("Open MPI 5 has no ompi-server")
    with name_server(job, mpi) as launch:
        command = *launch, *ranks_of(job, build(WILDCARDS, mpi))
        check_partial(job, job.run(*command, WITHOUT=1), 3, [1])
        with started(job, *command, LATE_RANK=1, LATE_S=2, MPIPROF_OUTPUT="whole") as beside:
            assert job.run(*command, WITHOUT=2, MPIPROF_OUTPUT="part").stdout == "done\n"
            assert beside.outcome().warnings == []
    check_report(job, 3, [2], "part.json")
    check_report(job, 3, [], "whole.json")


def test_without_a_store_a_late_rank_is_waited_for(job, build):
    check_whole(job, job.run(*without_store(3), *ranks_of(job, build(WILDCARDS, MPICH)),
                             LATE_RANK=0, LATE_S=LATE_S), 3)


def test_without_a_store_a_killed_job_leaves_no_folder(job, build):
    job.run(*without_store(2), *ranks_of(job, build(WILDCARDS, MPICH)), KILL_RANK=1, status=None)
    assert len(job.state_files()) == 2 and not list(job.folder.glob(".mpiprof*"))


def test_without_a_store_a_partial_job_keeps_its_counts(job, build):
    outcome = job.run(*without_store(3), *ranks_of(job, build(WILDCARDS, MPICH)), WITHOUT=0,
                      LATE_RANK=0, LATE_S=1)
    check_recoverable(job, outcome, 3, [0])


def test_a_killed_job_s_file_does_not_stand_for_a_rank(job, build):
    """Hydra's jobs have no name without PMI_FD, so the two use one folder."""
    command = *without_store(2), *ranks_of(job, build(WILDCARDS, MPICH))
    job.run(*command, WITHOUT=0, KILL_RANK=1, status=None, MPIPROF_STATE_DIR=job.folder.parent)
    (left,) = job.folder.glob(".mpiprof-ranks-*/1.*")
    os.utime(left, (left.stat().st_mtime - 2,) * 2)
    check_recoverable(job, job.run(*command, WITHOUT=1), 2, [1])


def test_ranks_that_share_no_folder_keep_their_counts(job, build):
    program = ranks_of(job, build(WILDCARDS, MPICH))
    (job.folder / "apart").mkdir()
    outcome = job.run(job.mpiprof, "run", *without_store(1), *program, ":", "-np", 1,
                      "env", "MPIPROF_OUTPUT=apart/", *program)
    assert outcome.stdout == "done\n" and not list(job.folder.glob("**/.mpiprof*"))
    assert len([line for line in outcome.warnings if "not all 2 ranks" in line]) == 2
    check_report(job, 2)


def test_a_rank_of_a_job_with_only_sessions_lacks_the_library(job, build, mpi):
    require_function(mpi, "Session_init")
    command = *mpi.launch(3), *ranks_of(job, build(WILDCARDS, mpi, "-DSESSIONS"))
    check_whole(job, job.run(*command, LATE_RANK=1, LATE_S=1), 3)
    for name in job.files():
        (job.folder / name).unlink()
    check_recoverable(job, job.run(*command, WITHOUT=1), 3, [1])


def test_the_store_of_pmi_2(job, build, slurm):
    program = build("roll_call/pmi2_client.c", "gcc", MERGE / "store_pmi.c",
                    f"-L{job.lib}", "-lmpiprof-core", f"-Wl,-rpath,{job.lib}")
    assert slurm.run(*slurm.srun(MPICH, 3), program).stdout == "101\n101\n"
    assert job.run(*MPICH.launch(3), program).stdout == "101\n101\n"


def test_1100_ranks_under_smpi(job, build):
    program = build("roll_call/simulated.c", "smpicc", f"-include{PROGRAMS}/scale/plain_abi.h",
                    MERGE / "members.c")
    outcome = job.run("smpirun", "-np", 1100, "-platform", PROGRAMS / "scale/cluster.xml",
                      "--cfg=smpi/privatization:no", "--cfg=smpi/simulate-computation:no", program)
    # One test at each end of each edge of the tree, and rank 0 has 11 children.
    assert outcome.stdout == f"11 {2 * 1099}\n"
