"""Paths are bytes. Source, program, state and output are all in a folder with an unusual name."""

import gzip
import json
import os
import shutil

import pytest

from harness import MPICH, PROGRAMS, SOURCE_ROOT, Job, line_of, only
from test_users_text import assert_harmless

SOURCE = "annotate/spinner.c"
HOT_LINE = "BURN(0.05);"
FOLDERS = {
    "latin1": b"d\xe9j\xe0 d\xc3\xa9j\xc3\xa0 \\xe9",
    "newline": b"two\nlines\r\x1b[31m",
    "octal": b"not\\012a newline",
    "both": b"one\nand\\012one",
    "long": b"/".join([b"d" * 250] * 14),
    "long when escaped": b"/".join([b"\n" * 250] * 10),
}


def exact(row, field):
    hexadecimal = row.get(f"{field}_hex")
    return bytes.fromhex(hexadecimal) if hexadecimal else row[field].encode()


def prepare(prefix, tmp_path_factory, folder, *flags):
    job = Job(prefix, tmp_path_factory.mktemp("odd"))
    job.folder /= os.fsdecode(folder)
    job.folder.mkdir(parents=True)
    job.state_dir = job.folder / "state"
    job.environment.update(MPIPROF_STATE_DIR=str(job.state_dir), PWD=str(job.folder),
                           MPIPROF_OUTPUT=str(job.folder / "profile"))
    shutil.copy(PROGRAMS / SOURCE, job.folder)
    job.run(MPICH.tool("mpicc"), "-g", "-D_GNU_SOURCE", f"-I{SOURCE_ROOT}", "spinner.c", "-o",
            "spinner", *flags)
    return job


@pytest.fixture(scope="module", params=FOLDERS)
def odd(request, prefix, tmp_path_factory):
    job = prepare(prefix, tmp_path_factory, FOLDERS[request.param])
    outcome = job.run(job.mpiprof, "run", "--", *MPICH.launch(2), "./spinner")
    assert outcome.warnings == []
    assert_harmless(outcome.stderr + job.text())
    return job


def assert_annotated(job, profile):
    outcome = job.run(job.mpiprof, "annotate", profile)
    assert HOT_LINE in outcome.stdout and "missing" not in outcome.stdout and not outcome.stderr
    assert_harmless(outcome.stdout)


def test_the_profile_has_the_bytes(odd):
    saved = json.loads(odd.text("profile.json"))
    folder = os.fsencode(odd.folder)
    assert folder + b"/spinner" in [exact(module, "path") for module in saved["modules"]]
    site = only(saved["locations"], function="main", line=line_of(SOURCE, "mpi"))
    assert exact(site, "file") == folder + b"/spinner.c"
    assert all(source["name"] != "symbols" for source in saved["sources"])


def test_the_source_is_found(odd):
    assert_annotated(odd, "profile")
    assert HOT_LINE in odd.run(odd.mpiprof, "annotate", "profile", odd.folder).stdout
    assert HOT_LINE in odd.run(odd.mpiprof, "report", "profile", "--format", "html",
                               "--annotate").stdout
    odd.run(odd.mpiprof, "merge", "-o", odd.folder / "sum", "profile", "profile")
    assert_annotated(odd, "sum")


def test_exports_stay_text(odd):
    for form in ("callgrind", "csv", "pprof"):
        odd.run(odd.mpiprof, "report", "profile", "--format", form, "-o", odd.folder / form)
    for form in ("callgrind", "csv"):
        assert "/spinner.c" in odd.text(form)
        assert_harmless(odd.text(form))
        assert all(line.isprintable() for line in odd.text(form).split("\n"))
    assert b"/spinner.c" in gzip.decompress((odd.folder / "pprof").read_bytes())


def test_a_killed_job_is_recovered(odd):
    odd.preloaded("./spinner", "die", status=None)
    assert_harmless(odd.run(odd.mpiprof, "recover", *odd.state_files(), "-o",
                            odd.folder / "recovered").stderr)
    assert_annotated(odd, "recovered")


@pytest.mark.parametrize("name", ["app (deleted)", "app  ", " app", "app\n"])
def test_a_program_with_an_odd_name_and_no_build_id(prefix, tmp_path_factory, name):
    job = prepare(prefix, tmp_path_factory, b"\xe9", "-Wl,--build-id=none")
    (job.folder / "spinner").rename(job.folder / name)
    job.preloaded(f"./{name}")
    assert_annotated(job, "profile")


def test_line_counts(prefix, tmp_path_factory):
    job = prepare(prefix, tmp_path_factory, FOLDERS["latin1"] + FOLDERS["newline"], "--coverage")
    job.preloaded("./spinner", MPIPROF_COVERAGE=1)
    (file,) = [file for file in json.loads(job.run(job.mpiprof, "annotate", "profile", "--format",
                                                   "json").stdout)["files"]
               if file["file"].endswith("spinner.c")]
    assert only(file["lines"], line=line_of(SOURCE, "mpi"))["count"] == 1
