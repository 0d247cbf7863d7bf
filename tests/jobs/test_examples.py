"""The tutorial, followed as its page has it, and the flaw that examples/demo shows."""

import re

import pytest

from background import flowed
from expectations import skip_if_starved
from harness import OPEN_MPI, SOURCE_ROOT, only

HEAT = SOURCE_ROOT / "examples" / "heat.c"
NEXT_STEP = "-- next step --"
pytestmark = pytest.mark.alone


def steps_of(page):
    """Each command after "$ ", with the output that is shown under it."""
    return re.findall(r"^    \$ (.*)\n((?:(?:    (?!\$ ).*)?\n)*)", page.read_text(), re.MULTILINE)


def words_of(text):
    """Bars and figures read as N. A rank's number is no figure."""
    text = re.sub(r"[#.]{40}", "N", text)
    return re.sub(r"(?<![Rr]ank )[~<>+-]?\b\d[\d.,]*(?<![.,])(%| [mun]?s\b)?", "N", flowed(text))


def assert_shown_is_printed(shown, printed):
    """A "..." stands for anything, and lines may have been left out."""
    rest = words_of(printed)
    for line in shown.splitlines():
        for piece in filter(None, map(str.strip, words_of(line).split("..."))):
            assert piece in rest, f"{piece!r} is not in its place in:\n{printed}"
            rest = rest.partition(piece)[2]


def test_the_tutorial(job, prefix, mpi):
    steps = steps_of(SOURCE_ROOT / "docs" / "tutorial.md")
    assert sum(bool(shown.strip()) for _, shown in steps) >= 4
    (job.folder / "examples").symlink_to(prefix / "share/doc/mpiprof/examples")
    script = "exec 2>&1\n" + "".join(f"{command}\necho {NEXT_STEP}\n" for command, _ in steps)
    script = re.sub(r"\bmpi(cc|run)\b", lambda tool: mpi.tool(tool[0]), script)
    outcome = job.run("bash", "-ec", script, PATH=f"{prefix}/bin:{job.environment['PATH']}")
    before, after = (job.report(f"tutorial/{name}.json") for name in ("before", "after"))
    if before["findings"] and before["findings"][0]["kind"] == "busy_host":
        pytest.skip("other jobs took the cores, which the first screen then says instead")
    skip_if_starved(after)
    for (_, shown), printed in zip(steps, outcome.stdout.split(NEXT_STEP)):
        assert_shown_is_printed(shown, printed)
    first, second = re.findall(r"^The energy is (\S+)", outcome.stdout, re.MULTILINE)
    assert first == second


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("ranks, threads, kinds", [
    (2, 1, ("collective_imbalance", "late_sender")), (1, 2, ("openmp_imbalance",))])
def test_the_demos_cause_is_the_function_with_the_extra_work(job, build, compiler, ranks, threads,
                                                             kinds):
    program = build(HEAT, OPEN_MPI, "-fopenmp", "-lm", env={"OMPI_CC": compiler})
    report = job.profile(*OPEN_MPI.launch(ranks), "--bind-to", "none", program,
                         OMP_NUM_THREADS=threads)
    skip_if_starved(report)
    cause = only([each for each in report["findings"] if each["kind"] in kinds])["cause"]
    assert (cause["function"], cause["rank"]) == ("react", 0)
