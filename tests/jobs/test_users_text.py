"""Hostile names in JSON and on the terminal. test_html.py and test_exports.py have the rest."""

import json
import os
import re

import pytest

from harness import Job, only
from hostile import NAME, NOT_UTF8, run_hostile_job
from written import Written

COMMANDS = [("report", "profile", "--all"), ("report", "profile", "--rank", "0"),
            ("annotate", "profile", "--all"), ("diff", "profile", "other", "--all"),
            ("scaling", "profile", "other", "--all")]


def assert_harmless(text):
    """Bytes that are not UTF-8 were decoded as U+FFFD."""
    assert re.findall("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\ufffd]", text) == []


@pytest.fixture(scope="module")
def hostile(prefix, tmp_path_factory):
    job = Job(prefix, tmp_path_factory.mktemp("hostile"))
    assert_harmless(run_hostile_job(job).stderr)
    name = NAME.decode()
    other = Written(9, ranks=2, useful_s=[5, 5]).site("MPI_Recv", name, 1, 4).stack(5, name)
    other.tables["ranks"][0].update(command=name, host=name)
    other.save(job, "other")
    return job


@pytest.mark.parametrize("command", [*COMMANDS, ("report", "other", "--all")], ids=" ".join)
def test_text_and_json(hostile, command):
    outcome = hostile.run(hostile.mpiprof, *command)
    assert r"\x1b[31m" in outcome.stdout
    assert_harmless(outcome.stdout + outcome.stderr)
    as_json = hostile.run(hostile.mpiprof, *command, "--format", "json").stdout
    assert_harmless(as_json)
    assert json.loads(as_json)["version"] == 1


def test_json_keeps_utf8_and_spells_the_rest(hostile):
    report = hostile.report()
    only(report["mpi"]["communicators"], name=NAME.decode())
    only(report["regions"], name=NAME.decode())
    only(report["mpi"]["files"], path=NAME.decode())
    assert r"/\xff\x9b/=<!--" in report["job"]["command"]
    assert_harmless(hostile.text() + hostile.text("profile.json"))


@pytest.mark.parametrize("before", [(), ("report",), ("report", "profile", "--format"), ("status",),
                                    ("annotate", "profile"), ("run", "--"), ("merge", "-o", "sum",
                                                                             "profile")])
def test_complaints(hostile, before):
    outcome = hostile.run(hostile.mpiprof, *before, os.fsdecode(NAME + NOT_UTF8), status=None)
    assert outcome.status != 0 and "[31m" in outcome.stderr
    assert_harmless(outcome.stdout + outcome.stderr)
