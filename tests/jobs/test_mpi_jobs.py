"""The ways in, and jobs of unusual shape."""

import pytest

from expectations import pairs_of, profile_as_expected, require_function
from harness import MPICH, OPEN_MPI, PROGRAMS, by_name, line_of, only


def assert_ring(report, ranks):
    assert report["job"]["ranks"] == ranks and report["job"]["end"] == "finalize"
    assert [rank["rank"] for rank in report["ranks"]] == list(range(ranks))
    only(report["mpi"]["sites"], name="MPI_Send", line=line_of("mpi/ring.c", "send"),
         function="main", calls=5 * ranks, bytes_sent=2000 * ranks)
    assert pairs_of(report) == {(rank, (rank + 1) % ranks): (5, 2000) for rank in range(ranks)}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("linking", ["-Wl,--as-needed", "-no-pie"])
def test_relinked(job, build, mpi, compiler, linking):
    program = build("mpi/ring.c", mpi, linking, f"-L{job.lib}", "-lmpiprof",
                    f"-Wl,-rpath,{job.lib}", env={"OMPI_CC": compiler, "MPICH_CC": compiler})
    outcome = job.run(*mpi.launch(2), program)
    assert (outcome.stdout, outcome.warnings) == ("sum 1\n", [])
    assert_ring(job.report(), 2)


@pytest.mark.parametrize("ranks", [1, 7])
def test_preloaded_under_the_launcher(job, build, mpi, ranks):
    assert_ring(job.profile(*mpi.launch(ranks), build("mpi/ring.c", mpi)), ranks)
    assert job.files() == ["profile.json", "profile.txt"]
    assert job.state_files() == []


def test_without_a_launcher(job, build, mpi):
    assert_ring(job.profile(build("mpi/ring.c", mpi)), 1)


@pytest.mark.wide
def test_64_ranks(job, build):
    assert_ring(job.profile(*OPEN_MPI.launch(64), build("mpi/ring.c", OPEN_MPI)), 64)


def test_exit_status_is_the_program_s(job, build, mpi):
    job.preloaded(*mpi.launch(2), build("mpi/ring.c", mpi), 7, status=7)
    assert_ring(job.report(), 2)


def test_a_shell_that_inherits_the_preload_is_unchanged(job):
    script = "echo out; echo err >&2; ls | wc -l; grep -cE 'libmpi\\.|libdw|hwloc' /proc/$$/maps"
    bare = job.run("sh", "-c", script, status=1)
    assert job.preloaded("sh", "-c", script, status=1, MPIPROF_TYPO=1) == bare
    assert job.files() == [] and not job.state_dir.exists()


def test_two_programs_in_one_job(job, build, mpi):
    first, second = (build("mpi/ring.c", mpi, name=name) for name in ("first", "second"))
    job.run(job.mpiprof, "run", "--", *mpi.launch(1), first, ":", "-np", 2, second)
    assert_ring(job.report(), 3)


def test_spawned_job_gets_a_report_of_its_own(job, build, mpi):
    command = (*mpi.launch(1), build("mpi/spawn.c", mpi))
    if job.run(*command, status=None).status != 0:
        pytest.skip(f"this build of {mpi.name} cannot spawn, even without the profiler")
    parent = job.profile(*command)
    (spawned,) = job.folder.glob("profile.spawned-*.json")
    children = job.report(spawned)
    assert (parent["job"]["ranks"], by_name(parent, "bytes_sent")) == (1, {"Send": 16})
    assert (children["job"]["ranks"], by_name(children, "bytes_received")) == (2, {"Recv": 16})
    assert pairs_of(parent) == {}


def test_sessions_alone(job, build, mpi):
    require_function(mpi, "Session_init")
    report = profile_as_expected(job, build, mpi, "mpi/sessions.c", 2, "-DHAS_MPI_4")
    assert pairs_of(report) == {(0, 1): (1, 4), (1, 0): (1, 4)}
    assert by_name(report, "calls")["Session_finalize"] == 4


def test_ranks_that_ended_apart_meet_in_another_session(job, build, current_mpich):
    """MPICH 4.0 and Open MPI 5.0 cannot start again, with or without the profiler."""
    program = build("mpi/reopened_session.c", "gcc", "-DHAS_MPI_4", f"-I{current_mpich}/include",
                    f"-L{current_mpich}/lib", f"-Wl,-rpath,{current_mpich}/lib", "-lmpi")
    outcome = job.preloaded(current_mpich / "bin/mpiexec", "-n", 2, program)
    (warning,) = outcome.warnings
    assert "MPI_Session_init came after the profile had ended" in warning
    report = job.report()
    assert (report["job"]["end"], report["job"]["missing_ranks"]) == ("finalize", [])
    assert by_name(report, "calls")["Barrier"] == 2
    assert (job.files(), job.state_files()) == (["profile.json", "profile.txt"], [])


def test_a_rank_that_fails_after_closing_its_session_lets_the_others_finish(job, build):
    require_function(MPICH, "Session_init")
    command = (*MPICH.launch(2), build("mpi/failing_session.c", MPICH, "-DHAS_MPI_4"))
    assert job.preloaded(*command, status=3).stdout == "done\n"
    assert job.report()["job"]["end"] == "finalize" and job.state_files() == []


@pytest.mark.parametrize("ranks, variables", [
    (2, []),
    (4, ["MPIPROF_DETAIL_RANKS=1"]),
    pytest.param(2, ["MPI_LOCALNRANKS=1"], marks=pytest.mark.wide)],
    ids=["listed", "folded", "as-on-two-hosts"])
def test_ranks_that_close_their_session_early_may_leave_by_exit(job, build, ranks, variables):
    require_function(MPICH, "Session_init")
    outcome = job.preloaded(*MPICH.launch(ranks), "env", *variables,
                            build("mpi/early_session.c", MPICH, "-DHAS_MPI_4"))
    assert (outcome.stdout, outcome.warnings) == ("done\n", [])
    report = job.report()
    assert (report["job"]["end"], report["job"]["missing_ranks"]) == ("finalize", [])
    assert by_name(report, "calls")["Session_finalize"] == ranks
    assert (job.files(), job.state_files()) == (["profile.json", "profile.txt"], [])


def run_with_tool(job, build, mpi, first, *flags):
    tool = build("tools/barrier_tool.c", mpi, "-shared", "-fPIC", *flags)
    order = (job.libmpiprof, tool) if first == "mpiprof" else (tool, job.libmpiprof)
    return job.run(*mpi.launch(2), "env", "LD_PRELOAD={}:{}".format(*order),
                   build("mpi/ring.c", mpi))


def test_ahead_of_another_tool_both_work(job, build, mpi):
    outcome = run_with_tool(job, build, mpi, "mpiprof")
    assert "tool saw 2 barriers" in outcome.stdout and outcome.warnings == []
    calls = by_name(job.report(), "calls")
    assert (calls["Barrier"], calls["Comm_rank"], calls.get("Allreduce")) == (2, 2, None)


def test_a_library_that_defines_an_mpi_function_is_still_the_program_s(job, build, mpi):
    """The library holds main() itself."""
    library = build("mpi/ring.c", mpi, "-shared", "-fPIC", "-DONLY_BARRIER",
                    PROGRAMS / "tools/barrier_tool.c")
    job.run(mpi.tool("mpicc"), library, "-o", "program")
    assert_ring(job.profile(*mpi.launch(2), "./program"), 2)


def test_a_program_named_like_a_component_of_open_mpi(job, build, mpi):
    assert_ring(job.profile(*mpi.launch(2), build("mpi/ring.c", mpi, name="mca_heat_2d")), 2)


def test_behind_another_tool_one_warning_says_so(job, build, mpi):
    outcome = run_with_tool(job, build, mpi, "tool")
    (warning,) = outcome.warnings
    assert "barrier_tool" in warning and "hidden" in warning
    assert "tool saw 2 barriers" in outcome.stdout and job.files() == []


def test_behind_a_tool_that_takes_one_function_the_report_says_so(job, build, mpi):
    (warning,) = run_with_tool(job, build, mpi, "tool", "-DONLY_BARRIER").warnings
    report = job.report()
    assert_ring(report, 2)
    assert "MPI_Barrier" in warning
    assert "MPI_Barrier" in only(report["sources"], name="mpi", status="truncated")["reason"]


def test_linked_after_the_mpi_one_warning_says_so(job, build):
    program = build("mpi/ring.c", OPEN_MPI, "-lmpi", "-Wl,--no-as-needed", f"-L{job.lib}",
                    "-lmpiprof", f"-Wl,-rpath,{job.lib}")
    (warning,) = job.run(*OPEN_MPI.launch(2), program).warnings
    assert "libmpi.so" in warning and "link line" in warning


@pytest.mark.parametrize("kind", ["-DWITH_TWINS", "-DSERIAL_STUBS"])
def test_an_unknown_mpi_runs_unprofiled(job, build, kind):
    library = build("tools/foreign_mpi.c", "gcc", "-shared", "-fPIC", kind)
    outcome = job.preloaded(build("tools/foreign_user.c", "gcc", library))
    (warning,) = outcome.warnings
    assert "runs unprofiled" in warning
    assert outcome.stdout == "size 1\n" and job.files() == []
