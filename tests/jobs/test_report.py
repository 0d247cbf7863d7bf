"""The text report of a real job, and `mpiprof report` on good and bad profiles."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from harness import OPEN_MPI, SOURCE_ROOT, line_of, only
from written import Written

MANY_SITES = "symbols/many_sites.c"
STORED = SOURCE_ROOT / "tests" / "data" / "version1.json"


@pytest.fixture
def stored(job):
    return shutil.copyfile(STORED, job.folder / "stored.json")


def shown(job, *arguments):
    return job.run(job.mpiprof, "report", *arguments).stdout


def refusal(job, *arguments, status=1):
    outcome = job.run(job.mpiprof, "report", *arguments, status=status)
    assert outcome.stdout == ""
    (message,) = outcome.stderr.splitlines()
    return message


def test_the_first_screen_names_the_wait_and_the_ranks(job, build):
    outcome = job.preloaded(*OPEN_MPI.launch(2), build(MANY_SITES, OPEN_MPI))
    first_screen = shown(job, job.folder / "profile.json", "--table", "summary")
    assert first_screen in outcome.stderr and job.text().startswith(first_screen)
    assert len(first_screen.splitlines()) <= 24
    assert re.search(r"\n1\. Rank 1 .*rank 0", first_screen)
    assert re.search(r"Cost Rank 0 waits \S+ m?s in MPI_Allreduce "
                     rf"\(many_sites.c:{line_of(MANY_SITES, 'late')}\)",
                     " ".join(job.text().split()))
    assert job.run(job.mpiprof, "report", job.folder / "profile.json").stdout == job.text()
    assert only(job.report()["mpi"]["sites"], name="MPI_Barrier")["calls"] == 40


def test_a_cut_table_gives_the_command_that_shows_the_rest(job, build):
    job.preloaded(*OPEN_MPI.launch(2), build(MANY_SITES, OPEN_MPI, "-g0"),
                  MPIPROF_OUTPUT="it's here")
    (name,) = re.findall(r"Left out: \d+ more rows, with .* in all.* See --table (mpi\S+)\.",
                         job.text("it's here.txt"))
    text = shown(job, "it's here", "--table", name)
    (command,) = re.findall(r"Left out: 7 more rows, with .* in all.*\n  mpiprof (.*)", text)
    full = job.run(job.mpiprof, *shlex.split(command)).stdout
    assert len(set(re.findall(r"MPI_Barrier +(many_sites\+0x\w+)", full))) == 20
    assert "Left out" not in full


def test_a_hostile_command_line_stays_text(job, build):
    argument = os.fsdecode(b'\x1b[2J"\xff') + "x" * 150
    job.preloaded(*OPEN_MPI.launch(1), build(MANY_SITES, OPEN_MPI), argument)
    assert re.fullmatch(r"([ -~]{0,100}\n)+", job.text().replace(f"{job.folder}/", ""))
    assert '"\\xff' in job.report()["job"]["command"]


def on_terminal(job, *command, **variables):
    screen, terminal = os.openpty()
    with subprocess.Popen(command, stdout=terminal, env={**job.environment, **variables}):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as reader, pytest.raises(OSError):
            while True:
                shown += reader.read(4096)
    return shown.decode()


def test_only_a_terminal_gets_blocks_and_colour(job, stored):
    command = [job.mpiprof, "report", stored]
    variables = {"LC_ALL": "C.UTF-8", "TERM": "xterm", "NO_COLOR": ""}
    shown = on_terminal(job, *command, **variables)
    assert "\x1b[" in shown and "\u2588" in shown
    piped = job.run(*command, **variables).stdout
    assert re.fullmatch(r"([ -~]{0,100}\n)+", piped.replace(f"{job.folder}/", ""))


def test_a_stored_version_1_profile_opens(job, stored):
    report = job.report(stored)
    site = only(report["mpi"]["sites"], name="MPI_Bcast")
    assert (site["function"], site["line"]) == ("second_step", 23)
    assert (site["calls"], site["bytes_sent"], site["bytes_received"]) == (2, 4, 4)
    assert only(report["mpi"]["functions"], name="MPI_Init_thread")["outside_run"]
    assert job.report("stored") == report


def test_a_profile_saved_again_gives_the_same_report(job, stored):
    resaved = job.run("jq", "--sort-keys", "--tab", ".", stored).stdout
    (job.folder / "again.json").write_text(resaved.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert job.report("again.json") == job.report(stored)


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text[:len(text) // 2], "truncated"),
    (lambda text: "", "empty"),
    (lambda text: text.replace('"version": 1', '"version": 7'), "newer mpiprof"),
    (lambda text: json.dumps({"traceEvents": []}), "not an mpiprof profile"),
    (lambda text: '{"a": ' + "[" * 100_000, "nested too deeply"),
    (lambda text: text.replace('"calls": 1', '"calls": -1'), '"calls" is not a whole number'),
])
def test_a_bad_profile_gets_one_line_with_the_cause(job, stored, damage, cause):
    stored.write_text(damage(stored.read_text()))
    assert cause in refusal(job, stored)


def test_files_that_are_no_profile(job, stored):
    assert "No such file" in refusal(job, "absent.json")
    assert "Is a directory" in refusal(job, ".")
    assert "not an mpiprof profile" in refusal(job, "/dev/zero")
    for name in ("text", "json"):
        job.run(job.mpiprof, "report", stored, "--format", name, "-o", name)
        assert "Give the profile, which is the .json file" in refusal(job, name)
    os.truncate(stored, 2**35)
    assert "larger than 16 GiB" in refusal(job, stored)


def test_usage_errors(job, stored):
    assert "valid formats: text, json" in refusal(job, stored, "--format", "pdf", status=2)
    assert "--format needs a value" in refusal(job, stored, "--format", status=2)
    assert "give one profile" in refusal(job, status=2)


@pytest.mark.parametrize("name", ["text", "json"])
def test_a_failed_write_is_an_error(job, stored, name):
    assert "No space left" in refusal(job, stored, "--format", name, "-o", "/dev/full")
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.call([job.mpiprof, "report", stored, "--format", name], stdout=writer,
                             restore_signals=False)
    os.close(writer)
    assert status == 1


def test_the_output_cannot_replace_the_profile(job, stored):
    (job.folder / "alias").symlink_to(stored)
    assert "would destroy the profile" in refusal(job, "stored", "-o", "alias", status=2)
    assert stored.read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize("command", [["report", "stored"], ["diff", "stored", "stored"]])
def test_text_in_a_file_that_is_named_for_another_format(job, stored, command):
    (warning,) = job.run(job.mpiprof, *command, "-o", "out.JSON").warnings
    assert "out.JSON gets plain text" in warning
    assert job.run(job.mpiprof, *command, "-o", "out.txt").warnings == []
    assert job.run(job.mpiprof, *command, "-o", "out.json", "--format", "json").warnings == []


def test_only_a_job_with_threads_is_told_that_openmp_was_not_seen(job):
    profile = Written(10).add("sources", name="mpi", status="off", ranks=1,
                              reason="no call that starts MPI was seen")
    profile.add("sources", name="openmp", status="unavailable", ranks=1,
                reason="no OpenMP runtime started the profiler")
    assert "Note:" not in job.run(job.mpiprof, "report", profile.save(job)).stdout
    profile.add("threads", **{**profile.tables["threads"][0], "thread": 1, "role": "other"})
    assert "Note: openmp unavailable" in job.run(job.mpiprof, "report", profile.save(job)).stdout
