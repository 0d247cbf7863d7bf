"""The installed files that other tools read, each through that tool; and help and progress."""

import re
import shlex
import shutil

import pytest

from harness import MPICH, PROGRAMS, by_name
from user_api import EXAMPLES, regions_of
from written import Written


def helps(job):
    commands = re.findall(r"^  (\w+) +[A-Z]", job.run(job.mpiprof, "--help").stdout, re.MULTILINE)
    assert {"run", "doctor"} < set(commands)
    return {command: job.run(job.mpiprof, command, "--help").stdout for command in commands}


def test_each_help_has_usage_and_examples(job):
    for command, text in helps(job).items():
        assert text.startswith(f"Usage: mpiprof {command} ")
        assert f"mpiprof {command}" in text.partition("\n\nExamples:\n")[2]
        assert job.run(job.mpiprof, "help", command).stdout == text


def test_the_man_page_has_every_help(job, prefix):
    outcome = job.run("man", "--warnings", "-M", prefix / "share/man", "mpiprof", LC_ALL="C",
                      MANWIDTH=80)
    assert outcome.stderr == ""
    page = "".join(outcome.stdout.split())
    for text in helps(job).values():
        for line in re.sub(r"(?m)^(Usage:|Options.*)", "", text).splitlines():
            assert "".join(line.split()) in page
    assert str(prefix / "share/doc/mpiprof/README.md") in page


@pytest.mark.parametrize("words, offered", [
    (["re"], ["report", "recover"]),
    (["report", "--f"], ["--format", "--from"]),
    (["report", "--t"], ["--table", "--thread", "--to"]),
    (["report", "--format", "c"], ["csv", "callgrind", "chrome"]),
    (["report", "--format", "=", "h"], ["html"]),
    (["report", "-o", ""], []),
    (["run", "--ti"], ["--timeline", "--timing"]),
    (["run", "--stacks", "="], ["on", "off"]),
    (["run", "--stacks", ""], []),
    (["run", "--", "mpirun.mpi"], ["mpirun.mpich"]),
    (["run", "mpirun.mpi"], ["mpirun.mpich"]),
    (["run", "--stacks", "off", "-o", "x", "--timing", "=", "exact", "--calls", "mpirun.mpi"],
     ["mpirun.mpich"]),
    (["run", "--state-dir", "mpirun.mpi"], []),
    (["run", "--timing", "e"], ["exact"]),
    (["run", "./app", "--ti"], []),
    (["run", "--stacks", "./app", "--ti"], []),
    (["run", "--", "./app", "mpirun.mpi"], []),
    (["control", "st"], ["start", "stop"]),
    (["help", "d"], ["diff", "doctor"]),
])
def test_completion(job, prefix, words, offered):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); last=${COMP_WORDS[-1]}; '
              '_mpiprof "$1" "${last#=}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    outcome = job.run("bash", "-c", script, prefix / "share/bash-completion/completions/mpiprof",
                      job.mpiprof, *words)
    assert (set(outcome.stdout.split()), outcome.stderr) == (set(offered), "")


def test_pkg_config(job, build):
    for package, reports in (("mpiprof-dummy", False), ("mpiprof", True)):
        flags = job.run("pkg-config", "--cflags", "--libs", package,
                        PKG_CONFIG_PATH=job.lib / "pkgconfig").stdout.split()
        job.run(build(EXAMPLES / "regions.c", MPICH, *flags))
        assert bool(job.files()) == reports
    assert regions_of(job.report())


def test_pkg_config_follows_a_moved_installation(job):
    moved = job.folder / "moved"
    shutil.copytree(job.lib / "pkgconfig", moved / "lib/pkgconfig")
    flags = job.run("pkg-config", "--define-prefix", "--cflags", "--libs", "mpiprof",
                    "mpiprof-dummy", PKG_CONFIG_PATH=moved / "lib/pkgconfig").stdout
    assert f"-L{moved}/lib" in flags and str(job.lib.parent) not in flags


def with_the_module(job, prefix, script):
    return job.run("bash", "-ec", f"""
        source /usr/share/modules/init/bash
        module use {prefix}/share/modulefiles
        module load mpiprof
        {script}""", HOME=job.folder)


@pytest.mark.parametrize("package", ["mpiprof", "mpiprof-dummy"])
def test_fortran_with_pkg_config_through_the_module_file(job, prefix, package):
    with_the_module(job, prefix, f"gfortran {PROGRAMS}/regions/padded.f90 "
                                 f"$(pkg-config --cflags --libs {package})")
    assert job.run("./a.out").stdout.split()[0] == ("3" if package == "mpiprof" else "0")


def test_python_through_the_module_file(job, prefix):
    script = "import mpiprof; print(mpiprof.is_loaded())"
    assert with_the_module(job, prefix, f"python3 -B -c '{script}'").stdout == "False\n"


def test_cmake_through_the_module_file(job, prefix):
    shutil.copy(EXAMPLES / "regions.c", job.folder)
    (job.folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.13)
        project(user C)
        find_package(mpiprof 99 QUIET)
        if(mpiprof_FOUND)
          message(FATAL_ERROR "There is no such version")
        endif()
        find_package(mpiprof 0.1 REQUIRED)
        find_package(MPI REQUIRED)
        add_executable(ring {PROGRAMS}/mpi/ring.c)
        target_link_libraries(ring MPI::MPI_C mpiprof::mpiprof)
        add_executable(quiet regions.c)
        target_link_libraries(quiet MPI::MPI_C mpiprof::dummy)""")
    with_the_module(job, prefix, f"""
        test "$(command -v mpiprof)" = {job.mpiprof}
        man -w mpiprof && man -w ls && pkg-config --exists mpiprof
        cmake -B built -DMPI_C_COMPILER={MPICH.tool("mpicc")}
        module unload mpiprof
        cmake --build built""")
    job.run("built/quiet")
    assert "profile.json" not in job.files()
    assert job.run(*MPICH.launch(2), "built/ring").warnings == []
    assert by_name(job.report(), "calls")["Send"] == 10


def test_a_merge_shows_progress_only_on_a_terminal(job):
    command = [str(job.mpiprof), "merge", "-o", "sum", *(Written(1).save(job, n) for n in "abc")]
    assert job.run(*command).stderr == "mpiprof: the report is in sum.txt\n"
    # Each carriage return is read as a line end.
    *shown, erased, last = job.run("script", "-qec", shlex.join(command),
                                   "/dev/null").stdout.splitlines()
    assert (shown[0], shown[-1]) == ("mpiprof: reading profile 1 of 3",
                                     "mpiprof: writing the report")
    assert erased == " " * len(shown[-1]) and last.startswith("mpiprof: the report is in")
