"""Messages go to what was standard error, and never into a file of the program's."""

import pytest

from harness import MPICH

PROGRAM = "process/descriptors.c"
ALL_CLOSED = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]


@pytest.fixture
def threaded(build):
    return build(PROGRAM, "gcc", "-fopenmp")


def check_files(job):
    assert job.text("data") == "1 2\n3 4\n"
    assert job.report()["job"]["end"] in ("finalize", "exit")


@pytest.mark.parametrize("way, when", [("close", "after"), ("dup2", "after"),
                                       ("freopen", "before")])
def test_a_rank_puts_its_own_file_at_descriptor_2(job, build, mpi, way, when):
    outcome = job.run(job.mpiprof, "run", *mpi.launch(1), build(PROGRAM, mpi), way, when)
    check_files(job)
    assert "Useful work" in outcome.stderr and "the report is in" in outcome.stderr


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("way", ["close", "dup2", "freopen", "all"])
def test_a_program_without_mpi_does(job, threaded, way, when):
    outcome = job.run(job.mpiprof, "run", threaded, way, when)
    check_files(job)
    assert ("Useful work" in outcome.stderr) == (way != "all")
    (job.folder / "data").unlink()
    job.preloaded(threaded, way, when)
    check_files(job)


@pytest.mark.parametrize("way", ["close", "dup2", "freopen"])
def test_it_does_so_before_a_named_tool_is_loaded(job, build, way):
    job.run(build(PROGRAM, "clang", "-fopenmp", "-fno-inline"), way, "before",
            OMP_TOOL_LIBRARIES=job.libompprof)
    check_files(job)


def test_a_named_tool_s_summary_follows_the_shell_s_redirection(job, build):
    job.run("sh", "-c", '"$@" 2>log; true', "sh", build(PROGRAM, "clang", "-fopenmp"), "numbers",
            OMP_TOOL_LIBRARIES=job.libompprof)
    assert "Useful work" in job.text("log") and "the report is in" in job.text("log")


def test_a_program_that_starts_with_no_streams(job, threaded):
    job.run(*ALL_CLOSED, job.mpiprof, "run", threaded, "inherit", "before")
    check_files(job)


def test_a_warning_of_the_command_does_not_land_in_its_output(job, threaded):
    job.preloaded(threaded, "numbers")
    job.run("sh", "-c", 'exec "$@" 2>&-', "sh", job.mpiprof, "diff", "profile", "profile", "-o",
            "text.html")
    assert "gets plain text" not in job.text("text.html")


def test_the_program_s_opens_return_the_same_numbers(job, threaded):
    # A second thread may be reading its own times from /proc, with the lowest number.
    outcome = job.run(job.mpiprof, "run", threaded, "numbers", OMP_THREAD_LIMIT=1)
    assert outcome.stdout == "3 4\n"


def test_a_daemon_does_not_hold_the_job_s_pipe_open(job, build):
    try:
        assert "Useful work" in job.preloaded(build(PROGRAM, MPICH), "daemon").stderr
    finally:
        (job.folder / "go").touch()
