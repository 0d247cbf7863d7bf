"""The program's surroundings stay its own, and do the report no harm."""

import re

import pytest

from harness import MPICH, by_name, line_of, only

HABITS = "process/habits.c"
UNLOADED = "process/unloaded.c"


def check_counts(job, end="finalize"):
    report = job.report()
    site = only(report["mpi"]["sites"], name="MPI_Allreduce")
    assert (report["job"]["end"], site["calls"], site["line"]) == (
        end, 20, line_of(HABITS, "reduce"))
    assert job.state_files() == []
    return report


def profile(job, build, mpi, *arguments, **variables):
    program = build(HABITS, mpi, "-lm", "-pthread")
    outcome = job.run(*mpi.launch(2), job.mpiprof, "run", program, *arguments, **variables)
    assert outcome.warnings == []
    return check_counts(job)


@pytest.mark.parametrize("habit", ["signal-handlers", "floating-point", "descriptors",
                                   "loader-errors"])
def test_habit(job, build, mpi, habit):
    profile(job, build, mpi, habit, MPIPROF_SAMPLE_RATE=2000)  # a rate that needs descriptors
    assert "mpiprof: " not in job.text()


def test_a_new_descriptor_has_the_lowest_number_whatever_other_threads_do(job, build):
    program = build("process/lowest_descriptor.c", "gcc", "-pthread")
    rounds, others = map(int, job.run(job.mpiprof, "run", program).stdout.split())
    assert rounds > 100 and others == 0
    assert sum(thread["blocked_s"] for thread in job.report()["threads"]) > 0


def test_a_locale_with_a_decimal_comma(job, build, mpi, tmp_path):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    (tmp_path / "charmap").write_text(
        "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n"
        + "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(128)) + "END CHARMAP\n")
    # It complains of the categories that are left out.
    job.run("localedef", "-c", "-f", tmp_path / "charmap", "-i", tmp_path / "source",
            tmp_path / "comma", status=None)
    profile(job, build, mpi, "locale", LOCPATH=tmp_path)
    assert re.search(r"\d\.\d%", job.text()) and not re.search(r"\d,\d%", job.text())


def test_mpi_on_a_thread_with_a_small_stack(job, build, mpi):
    profile(job, build, mpi, "small-stack", 192 << 10)


def test_exit_on_the_smallest_stack(job, build):
    program = build("process/small_thread.c", "gcc", "-pthread")
    assert job.run(job.mpiprof, "run", program, status=3).warnings == []
    assert job.report()["job"]["end"] == "exit"


def test_libraries_that_are_unloaded(job, build, mpi):
    first, second = (build(UNLOADED, mpi, "-shared", "-fPIC", f"-DFIRST={flag}") for flag in (1, 0))
    report = profile(job, build, mpi, "libraries", first, second, first)
    barriers = {site["line"]: site["calls"] for site in report["mpi"]["sites"]
                if site["name"] == "MPI_Barrier"}
    assert barriers == {line_of(UNLOADED, "first"): 4, line_of(UNLOADED, "second"): 2}


def test_its_own_allocator_and_names_of_our_libraries(job, build, mpi):
    source = "process/own_libraries.c"
    report = job.profile(*mpi.launch(2), build(source, mpi, "-rdynamic", "-fno-builtin"))
    only(report["mpi"]["sites"], name="MPI_Barrier", calls=2, line=line_of(source, "barrier"))
    assert only(report["sources"], name="topology")["status"] == "measured"


@pytest.mark.parametrize("flags", [[], ["-static-libasan"]], ids=["shared", "static"])
def test_address_sanitizer(job, build, flags):
    program = build("mpi/ring.c", MPICH, "-fsanitize=address", *flags)
    report = job.profile(*MPICH.launch(2), program, ASAN_OPTIONS="detect_leaks=0")
    assert by_name(report, "calls")["Send"] == 10


def test_a_job_that_uses_up_mpich_s_communicators(job, build):
    command = [*MPICH.launch(2), build(HABITS, MPICH, "-lm", "-pthread"), "all-communicators"]
    (warning,) = job.run(job.mpiprof, "run", *command).warnings
    assert "could not make a communicator" in warning
    assert by_name(check_counts(job), "calls")["Comm_dup"] > 4000

    (job.folder / "profile.json").unlink()
    assert f"mpiprof recover {job.state_dir}" in job.preloaded(*command).warnings[-1]
    job.run(job.mpiprof, "recover")
    check_counts(job)
