"""The mpiprof command, and `mpiprof run`."""

import re
import shutil
import signal
import time

import pytest

from harness import OPEN_MPI, SOURCE_ROOT, only

SITES = "symbols/sites.c"
PLAIN = "symbols/plain.c"


def environment_under(job, *options, **variables):
    lines = job.run(job.mpiprof, "run", *options, "env", "-0", **variables).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def barriers(job, profile):
    return only(job.report(profile)["mpi"]["functions"], name="MPI_Barrier")["calls"]


def test_help_version_and_unknown_commands(job):
    assert re.fullmatch(r"mpiprof \d+\.\d+\.\d+\n", job.run(job.mpiprof, "--version").stdout)
    assert re.search(r"\n  run .*\n  report ", job.run(job.mpiprof, "--help").stdout)
    assert "valid commands: run, report" in job.run(job.mpiprof, "rnu", status=2).stderr
    assert "give a command" in job.run(job.mpiprof, status=2).stderr


def test_the_manual_lists_the_settings_as_the_help_does(job):
    shown = re.findall(r"^  (-.*)  \((MPIPROF_\w+)\)\n((?:      .*\n)+)",
                       job.run(job.mpiprof, "run", "--help").stdout, re.MULTILINE)
    manual = (SOURCE_ROOT / "docs" / "command.md").read_text().replace("`", "").replace("\\|", "|")
    listed = re.findall(r"^\| (-.*) \| (MPIPROF_\w+) \| (.*) \|$", manual, re.MULTILINE)
    assert shown
    assert listed == [(option, name, " ".join(text.split())) for option, name, text in shown]


def test_run_outside_and_inside_the_launcher(job, build, mpi):
    program = build(SITES, mpi)
    outside = job.run(job.mpiprof, "run", "-o", "outside", "--", *mpi.launch(2), program)
    inside = job.run(*mpi.launch(3), job.mpiprof, "run", "-o", "inside", program)
    assert outside.warnings == inside.warnings == []
    assert job.files() == ["inside.json", "inside.txt", "outside.json", "outside.txt"]
    assert (barriers(job, "outside"), barriers(job, "inside")) == (4, 6)


def test_run_with_no_launcher_from_a_script_that_changes_folder(job, build):
    job.folder = job.folder / "100%e"
    (job.folder / "elsewhere").mkdir(parents=True)
    job.run(job.mpiprof, "run", "-o", "%e", "sh", "-c", 'cd elsewhere && "$0"',
            build(SITES, OPEN_MPI))
    assert barriers(job, "sites.json") == 2


def test_options_become_settings(job):
    seen = environment_under(job, "--timing=EXACT", "--summary", "off", "--state-dir", "50%")
    assert (seen["MPIPROF_TIMING"], seen["MPIPROF_SUMMARY"]) == ("exact", "off")
    assert seen["MPIPROF_STATE_DIR"] == str(job.folder / "50%")
    assert seen["MPIPROF_OUTPUT"] == str(job.folder / "profile")
    assert abs(int(seen["MPIPROF_RUN_STARTED"]) / 1e9 - time.time()) < 60
    assert environment_under(job, "--summary", MPIPROF_SUMMARY="off")["MPIPROF_SUMMARY"] == "on"


def test_a_nested_run_keeps_the_start_and_the_preloads(job):
    seen = environment_under(job, job.mpiprof, "run", MPIPROF_RUN_STARTED=5, LD_PRELOAD="libm.so.6")
    assert seen["MPIPROF_RUN_STARTED"] == "5"
    assert seen["LD_PRELOAD"] == f"{job.libmpiprof}:libm.so.6"


@pytest.mark.parametrize("options, complaint", [
    (["--timing", "fast", "true"], "valid values: auto|exact"),
    (["-o", "%q", "true"], "--output"),
    (["--colour", "true"], "--colour is not an option"),
    (["-np", "4", "true"], "-n is not an option"),
    (["-o"], "-o needs a value"),
    (["--"], "give a command"),
])
def test_a_bad_option_is_a_usage_error(job, options, complaint):
    assert complaint in job.run(job.mpiprof, "run", *options, status=2).stderr


def test_a_bad_variable_is_left_for_one_warning(job, build):
    outcome = job.run(job.mpiprof, "run", *OPEN_MPI.launch(2), build(SITES, OPEN_MPI),
                      MPIPROF_TIMING="fast")
    (warning,) = outcome.warnings
    assert "MPIPROF_TIMING" in warning


def test_the_status_is_the_commands(job):
    job.run(job.mpiprof, "run", "sh", "-c", "exit 9", status=9)
    job.run(job.mpiprof, "run", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert "cannot run ./absent" in job.run(job.mpiprof, "run", "./absent", status=127).stderr
    (job.folder / "data").touch()
    assert "Permission denied" in job.run(job.mpiprof, "run", "./data", status=126).stderr


@pytest.mark.parametrize("flag, warnings", [("-static", 1), ("-static-pie", 1), ("-no-pie", 0)])
def test_a_static_program_is_named_once_and_run(job, build, flag, warnings):
    program = build(PLAIN, "gcc", flag)
    run = [job.mpiprof, "run"]
    for command in (run, run + OPEN_MPI.launch(2), OPEN_MPI.launch(1) + run):
        outcome = job.run(*command, program, status=7)
        assert sum("statically linked" in line for line in outcome.warnings) == warnings
        assert len(outcome.warnings) <= 1


@pytest.mark.parametrize("name", ["my tools", "tools:2"])
def test_an_installation_whose_path_ld_preload_cannot_hold(job, build, prefix, tmp_path, name):
    moved = shutil.copytree(prefix, tmp_path / name, symlinks=True)
    job.mpiprof = moved / "bin" / "mpiprof"
    job.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    assert str(moved / "lib" / "libmpiprof.so") in job.run(job.mpiprof, "run", "cat",
                                                           "/proc/self/maps").stdout
    assert job.run(job.mpiprof, "run", *OPEN_MPI.launch(2), build(SITES, OPEN_MPI)).warnings == []
    assert barriers(job, "profile") == 4
    (warning,) = job.run(job.mpiprof, "run", "true", XDG_CACHE_HOME="/dev/null").warnings
    assert "runs unprofiled" in warning


def test_a_program_with_its_own_options_for_address_sanitizer(job, build):
    program = build("rescue/own_asan_options.c", "gcc", "-fsanitize=address")
    assert job.run(job.mpiprof, "run", program, ASAN_OPTIONS="verbosity=0").warnings == []
    assert job.report()["job"]["end"] == "exit"
    own = "verify_asan_link_order=1"
    assert environment_under(job, ASAN_OPTIONS=own)["ASAN_OPTIONS"] == own
