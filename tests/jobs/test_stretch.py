"""Phases, slowdowns and `report --from --to`, against the times that programs took themselves."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from background import flowed
from bins import Bins
from harness import OPEN_MPI, PROGRAMS, SOURCE_ROOT, STATES, Job, line_of, only
from test_bins import Marks, hang_and_recover
from test_own_code import H5, flags_of
from user_api import linked_with, regions_of

STEPS, TEAM = "timeline/changing.c", "timeline/changing_team.c"
SCRIPT, PETSC = "timeline/changing.py", "timeline/changing_petsc.c"
wide = pytest.mark.wide


class Run:
    def __init__(self, job, output, summary=""):
        self.job, self.summary = job, summary
        self.marks = {name: ns / 1e9
                      for name, ns in Marks(output, Bins(job.folder / "profile.json")).items()}
        self.whole = job.report()
        self.bin_s = self.whole["timeline"]["bin_s"]
        self.phases = [phase["kind"] for phase in self.whole["phases"]]

    def tried(self, *options, status=0):
        return self.job.run(self.job.mpiprof, "report", "profile", *options, status=status)

    def text(self, *options):
        tables = [] if "--format" in options else ["--table", "all"]
        return flowed(self.tried(*tables, *options).stdout)

    def part(self, *options):
        return json.loads(self.tried("--format", "json", *options).stdout)

    def is_at_change(self, seconds):
        """A rank may lose its core between the marks."""
        first, last = sorted((self.marks["change"], self.marks["changed"]))
        return first - 2 * self.bin_s <= seconds <= last + 2 * self.bin_s


def run_of(job, *command, **variables):
    outcome = job.preloaded(*command, **variables)
    return Run(job, outcome.stdout, outcome.stderr)


def waits(report):
    """On a busy host, the lack of cores may have taken their cost."""
    return [finding for finding in report["findings"] if finding["kind"] == "collective_imbalance"]


@pytest.fixture(scope="module")
def late(prefix, tmp_path_factory, build):
    return run_of(Job(prefix, tmp_path_factory.mktemp("late")), *OPEN_MPI.launch(2),
                  build(STEPS, OPEN_MPI), "late")


def check_slowdown(run, rank):
    assert run.phases == ["steady", "slowdown"], run.job.text()
    finding = only(run.whole["findings"], kind="slowdown")
    assert run.is_at_change(finding["from_s"])
    assert finding["from_s"] == run.whole["phases"][1]["from_s"]
    assert finding["to_s"] == run.whole["timeline"]["to_s"]
    assert {"rank": rank, "activity": "compute", "function": "refine"}.items() <= \
        finding["cause"].items()
    assert "healthy" not in run.job.text()


def test_one_rank_slows(late):
    check_slowdown(late, 1)
    command = re.search(r"mpiprof report (\S+) (--from \S+ --to \S+)", late.summary)
    assert command[1] == str(late.job.folder / "profile.json") and command[0] in late.job.text()
    part = late.part(*command[2].split())
    assert part["stretch"]["from_s"] == late.whole["phases"][1]["from_s"]
    assert part["stretch"]["to_s"] == late.whole["phases"][1]["to_s"]
    assert only(part["findings"], kind="slowdown")["line"] == line_of(STEPS, "refine")
    assert part["samples"]["functions"][0]["function"] == "refine"
    assert "refine" not in late.text("--to", late.marks["change"] - 2 * late.bin_s)


def test_all_ranks_slow(job, build):
    check_slowdown(run_of(job, *OPEN_MPI.launch(2), build(STEPS, OPEN_MPI), "lateall"), None)


def test_a_serial_start(job, build):
    run = run_of(job, *OPEN_MPI.launch(2), build(STEPS, OPEN_MPI), "startup")
    assert run.phases == ["startup", "steady"], job.text()
    start = run.whole["phases"][0]
    assert run.is_at_change(start["to_s"]) and start["function"] == "read_mesh"
    for finding in waits(run.whole):
        if finding["line"] == line_of(STEPS, "broadcast"):
            assert finding["to_s"] == start["to_s"]
    assert "read_mesh" in run.text("--to", start["to_s"])


def test_stretches_sum_to_the_run(late):
    sites = late.part("--from", late.marks["change"] + late.bin_s)["stretch"]
    parts = [late.part("--to", sites["sites_from_s"]), late.part("--from", sites["sites_from_s"])]
    for rank, whole in enumerate(late.whole["ranks"]):
        for state in STATES:
            assert sum(part["ranks"][rank][state] or 0 for part in parts) == \
                pytest.approx(whole[state] or 0, abs=1e-8)
    for field in "calls", "time_s", "bytes_sent":
        *own, whole = (only(each["mpi"]["sites"], name="MPI_Allreduce")[field]
                       for each in (*parts, late.whole))
        assert sum(own) == pytest.approx(whole)


def test_what_is_not_kept_by_time_is_marked_in_every_format(late):
    stretch = "--from", late.marks["change"]
    part = late.part(*stretch)
    assert set(part) == set(late.whole) and part["mpi"]["pairs"] is None
    assert part["mpi"]["sites"][0]["max_s"] is part["threads"][0]["cpu_s"] is None
    assert part["samples"]["functions"][0]["samples"] is None
    rows = list(csv.DictReader(late.tried(*stretch, "--format", "csv").stdout.splitlines()))
    assert {row["samples"] for row in rows if row["kind"] == "sampled_function"} == {""}
    assert float(only(rows, kind="stretch")["from_s"]) == part["stretch"]["from_s"]
    assert "desc: Stretch: only from" in late.text(*stretch, "--format", "callgrind")
    stacks = dict(line.rsplit(" ", 1)
                  for line in late.tried(*stretch, "--format", "folded").stdout.splitlines())
    of_sites = late.part("--from", part["stretch"]["sites_from_s"])
    assert int(stacks["[no stacks in a stretch];[MPI]"]) / 1e6 == \
        pytest.approx(of_sites["job"]["mpi_s"], abs=1e-5)
    assert sum(map(int, stacks.values())) / 1e6 == \
        pytest.approx(of_sites["job"]["measured_s"], abs=1e-3)


def test_one_rank_in_a_stretch(late):
    stretch = "--from", late.marks["change"]
    whole = late.part(*stretch)
    for selection in ("--rank", 1), ("--rank", 1, "--thread", 0):
        assert late.part(*stretch, *selection)["threads"][0] == \
            only(whole["threads"], rank=1, thread=0)
        assert "refine" in late.text(*stretch, *selection)
    assert all(row["function"] != "refine"
               for row in late.part(*stretch, "--rank", 0)["samples"]["functions"])


def test_times_as_people_type_them(late):
    ends = {late.part("--to", typed)["stretch"]["to_s"]
            for typed in ("0.3", " .3 ", "300ms", "300 MS", "0:00.3", "0.005M", "0m 0.3s", "3e-1")}
    assert len(ends) == 1 and ends.pop() == pytest.approx(0.3, abs=late.bin_s)
    assert late.part("--from", 0, "--to", " 2M ")["mpi"] == late.whole["mpi"]


@pytest.mark.parametrize("options, status, words", [
    (("--from", "-1"), 2, 'takes a time since the job\'s start, such as 1.5, 90s, 2m or 1:30:00, '
                          'not "-1"'),
    (("--to", "abc"), 2, 'not "abc"'), (("--to", ""), 2, 'not ""'), (("--to", "nan"), 2, "not"),
    (("--from", "0.3", "--to", "0.2"), 2, "--to must be later than --from"),
    (("--from", "9" * 30), 1, "the run ends at"), (("--from", "1h"), 1, "the run ends at")])
def test_bad_times(late, options, status, words):
    outcome = late.tried(*options, status=status)
    assert words in flowed(outcome.stderr) and not outcome.stdout


def test_a_profile_of_the_first_release(job):
    outcome = job.run(job.mpiprof, "report", SOURCE_ROOT / "tests/data/version1.json", "--to", 1,
                      status=1)
    assert "it has no timeline, as an older mpiprof wrote it" in flowed(outcome.stderr)


@pytest.mark.parametrize("compiler, threads", [("gcc", 2), pytest.param("clang", 3, marks=wide),
                                               pytest.param("gcc", 3, marks=wide)])
def test_openmp_alone_after_a_reset_and_a_stop(job, build, compiler, threads):
    program = build(TEAM, compiler, "-fopenmp", *linked_with(job))
    run = Run(job, job.run(program, "stop", OMP_NUM_THREADS=threads,
                           OMP_WAIT_POLICY="passive").stdout)
    assert run.phases == ["steady", "slowdown"], job.text()
    for report in run.whole, run.part("--from", run.marks["change"]):
        cause = only(report["findings"], kind="slowdown")["cause"]
        assert (cause["thread"], cause["line"]) == (threads - 1, line_of(TEAM, "refine"))
    for finding in run.part("--from", run.marks["change"])["findings"]:
        if finding["kind"] == "openmp_imbalance":
            assert finding["cause"]["function"] == "refine"
    assert "nothing was profiled" in run.tried("--to", 0.05, status=1).stderr
    other = run.tried("--from", run.marks["change"], "--thread", 1, status=None)
    assert "only as a sum" in flowed(other.stderr) if threads > 2 else "refine" in other.stdout


def test_a_named_step_that_needs_more_iterations(job, build):
    run = Run(job, job.run(build("timeline/iterations.c", "gcc", *linked_with(job))).stdout)
    assert "the region step comes every" in only(run.whole["findings"], kind="slowdown")["text"]
    middle_s = run.part("--from", run.whole["timeline"]["to_s"] / 2)["stretch"]["sites_from_s"]
    parts = [regions_of(run.part(option, middle_s)) for option in ("--to", "--from")]
    assert [sum(part[name]["calls"] for part in parts) for name in ("step", "iteration")] == \
        [120, 260]


@wide
def test_a_folded_job(job, build):
    run = run_of(job, *OPEN_MPI.launch(12), build(STEPS, OPEN_MPI), "late", MPIPROF_DETAIL_RANKS=3)
    assert run.whole["job"]["folded_rank_count"]
    parts = [run.part("--to", run.marks["change"]), run.part("--from", run.marks["change"])]
    for state in STATES:
        assert sum(part["job"][state] or 0 for part in parts) == \
            pytest.approx(run.whole["job"][state] or 0, abs=1e-8)
    assert only(parts[1]["findings"], kind="slowdown")["cause"]["function"] == "refine"


@wide
def test_a_killed_job(job, build):
    program = build(STEPS, OPEN_MPI, *linked_with(job))
    run = Run(job, hang_and_recover(job, [*OPEN_MPI.launch(2), program, "hang"]))
    assert run.phases[:2] == ["steady", "slowdown"], job.text()
    assert run.is_at_change(run.whole["phases"][1]["from_s"])
    stretch = "--from", run.marks["change"], "--to", run.marks["hang0"]
    assert run.part(*stretch)["samples"]["functions"][0]["function"] == "refine"
    assert "INCOMPLETE" in run.text(*stretch)


@wide
def test_under_petsc(job, build):
    run = run_of(job, *OPEN_MPI.launch(2), build(PETSC, OPEN_MPI, *flags_of("petsc")))
    first, second = ({"line": line_of(PETSC, marker), "entry": "VecSum"}
                     for marker in ("first", "second"))
    finding = only(run.whole["findings"], kind="slowdown", **second)
    for place, stretch in (first, ("--to", run.marks["second"] * 0.8)), \
                          (second, ("--from", finding["from_s"])):
        part = run.part(*stretch)
        site = only(part["mpi"]["sites"][:1], name="MPI_Allreduce")
        assert place.items() <= site["own_callers"][0].items()
        assert place.items() <= part["samples"]["own_lines"][0].items()
        assert all(place.items() <= finding.items() for finding in waits(part))
        assert not re.findall(r"petsc\S*\+0x", run.text(*stretch))


@wide
def test_under_hdf5(job, build):
    run = run_of(job, *OPEN_MPI.launch(2), build(H5, OPEN_MPI, *flags_of("hdf5-openmpi")))
    part = run.part("--from", run.whole["timeline"]["to_s"] / 2)
    site = only(part["mpi"]["sites"], name="MPI_File_write_at")
    assert {"line": line_of(H5, "write"), "entry": "H5Dwrite"}.items() <= \
        site["own_callers"][0].items()


@wide
def test_in_python(job):
    run = run_of(job, *OPEN_MPI.launch(2), "/usr/bin/python3", PROGRAMS / SCRIPT)
    start_s = only(run.whole["phases"], kind="slowdown")["from_s"]
    for report in run.whole, run.part("--from", start_s):
        finding = only(report["findings"], kind="slowdown", line=line_of(SCRIPT, "sort"))
        assert finding["entry"] == "sort" and finding["cause"]["rank"] == 1
        assert f"(changing.py:{line_of(SCRIPT, 'sum')})" in finding["text"]
        assert all(wait["line"] == line_of(SCRIPT, "sum") for wait in waits(report))


@wide
@pytest.mark.parametrize("dumps", [False, True])
def test_lammps_is_steady(job, dumps):
    script = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    script = script.replace("0 10 0 10 0 10", "0 20 0 20 0 10")
    dump = "dump all all custom 50 dump id x y z vx vy vz\n" if dumps else ""
    (job.folder / "in.melt").write_text(re.sub(r"(?m)^run.*", dump + "run 400", script))
    run = run_of(job, *OPEN_MPI.launch(2), "lmp", "-in", "in.melt", "-log", "none")
    (phase,) = [phase for phase in run.whole["phases"] if phase["kind"] != "startup"]
    assert phase["kind"] == ("periodic_output" if dumps else "steady"), job.text()
    assert phase["outputs"] in ((8, 9) if dumps else (None,))


@wide
def test_the_example_is_steady(job, build):
    program = build(SOURCE_ROOT / "examples" / "heat.c", OPEN_MPI, "-fopenmp", "-lm")
    run = run_of(job, *OPEN_MPI.launch(1), "--bind-to", "none", program, OMP_NUM_THREADS=2,
                 OMP_WAIT_POLICY="passive")
    assert run.phases == ["steady"], job.text()


@wide
def test_the_benchmarks_of_hpcc_are_no_slowdown(job):
    shutil.copy(SOURCE_ROOT / "tests" / "data" / "hpccinf.txt", job.folder)
    assert "slowdown" not in run_of(job, *OPEN_MPI.launch(2), "hpcc").phases, job.text()
