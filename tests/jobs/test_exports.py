"""The formats of other tools, each opened with its real reader."""

import csv
import gzip
import re

import pytest

from harness import OPEN_MPI, PROGRAMS, Job, line_of, only
from written import SECOND, Written

SOLVER = "annotate/solver.c"
ODD_NAMES = {
    '=HYPERLINK("http://x","y")': '=HYPERLINK("http://x","y")',
    "(7) größe<int, 2>": "(7) größe<int, 2>",
    "a\nfn=b\r\x1b[2J\u009b": r"a\x0afn=b\x0d\x1b[2J\xc2\x9b",
    "semi;colon 12": "semi;colon 12",
}


@pytest.fixture(scope="module")
def ran(prefix, build, tmp_path_factory):
    job = Job(prefix, tmp_path_factory.mktemp("exports"))
    job.expected = job.profile(*OPEN_MPI.launch(2), build(SOLVER, OPEN_MPI, "-fopenmp"))
    return job


@pytest.fixture
def odd(job):
    profile = Written(10).site("MPI_Send", "=1+1", 9, 1)
    profile.tables["ranks"][0].update(command="./app\nevents: x", host=" @host")
    for name in ODD_NAMES:
        profile.stack(1, "main", name)
    profile.save(job)
    return job


def export(job, form, *options):
    job.run(job.mpiprof, "report", "profile", "--format", form, "-o", form, *options)
    return job.folder / form


def by_callgrind_annotate(job, event, *options):
    """The costs by file:function."""
    outcome = job.run("callgrind_annotate", "--auto=no", "--show-percs=no", "--threshold=100",
                      f"--show={event}", f"--sort={event}", *options, export(job, "callgrind"))
    assert outcome.stderr == ""
    return {name: int(cost.replace(",", ""))
            for cost, name in re.findall(r"^ *([\d,]+) +(\S.*)$", outcome.stdout, re.MULTILINE)}


def by_pprof(job, metric, *options):
    """The flat and the cumulative value of each entry."""
    outcome = job.run("go", "tool", "pprof", "-top", "-nodefraction=0", f"-sample_index={metric}",
                      *([] if metric == "mpi_calls" else ["-unit=ns"]), *options,
                      export(job, "pprof"), HOME=job.folder)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*)$", outcome.stdout,
                      re.MULTILINE)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def folded_stacks(job):
    lines = export(job, "folded").read_text().split("\n")[:-1]
    stacks = {tuple(stack.split(";")): int(count)
              for stack, count in (line.rsplit(" ", 1) for line in lines)}
    assert len(stacks) == len(lines)
    return stacks


def csv_rows(job, *options):
    with export(job, "csv", *options).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def in_ns(row, field):
    return round(row[field] * SECOND)


def test_callgrind(ran):
    report, source = ran.expected, PROGRAMS / SOLVER
    relax = only(report["samples"]["functions"], function="relax")
    costs = by_callgrind_annotate(ran, "cpu_ns")
    assert costs[f"{source}:relax"] == in_ns(relax, "self_s")
    assert costs["PROGRAM TOTALS"] == sum(in_ns(row, "self_s")
                                          for row in report["samples"]["states"])
    copy = only(report["samples"]["functions"], function="copy")
    main = only(report["samples"]["functions"], function="main")
    totals = by_callgrind_annotate(ran, "cpu_ns", "--inclusive=yes")
    assert totals[f"{source}:copy"] == in_ns(copy, "total_s")
    assert by_callgrind_annotate(ran, "real_ns", "--inclusive=yes")[f"{source}:main"] == \
        in_ns(main, "total_s") + in_ns(main, "waiting_s")
    assert by_callgrind_annotate(ran, "mpi_calls", "--inclusive=yes")[f"{source}:main"] == 15 + 2
    lines = ran.run("callgrind_annotate", "--show=mpi_calls", "--show-percs=no", "callgrind",
                    source).stdout
    assert re.search(r"^ *15 +MPI_Barrier", lines, re.MULTILINE)


def test_pprof(ran):
    report, source = ran.expected, PROGRAMS / SOLVER
    assert gzip.decompress(export(ran, "pprof").read_bytes())
    relax = only(report["samples"]["functions"], function="relax")
    flat, cumulative = by_pprof(ran, "cpu")["relax"]
    assert flat == in_ns(relax, "self_s")
    assert cumulative == in_ns(relax, "total_s")
    assert by_pprof(ran, "mpi_calls", "-lines")[f"main {source}:{line_of(SOLVER, 'mpi')}"][0] == 15
    region = only(report["openmp"]["constructs"], kind="parallel")
    assert by_pprof(ran, "openmp_wait")["main"][0] == in_ns(region, "wait_s")


def test_folded_stacks(ran):
    samples, stacks = ran.expected["samples"], folded_stacks(ran)
    relax = only(samples["functions"], function="relax")
    assert stacks["main", "relax"] == in_ns(relax, "self_s") // 1000
    threads = ran.expected["threads"]
    by_state = {row["state"]: row["self_s"] for row in samples["states"]}
    by_state["io"] = max(by_state["io"], sum(thread["io_s"] for thread in threads))
    off_cpu_s = sum(thread[state] for thread in threads
                    for state in ("blocked_s", "cpu_wait_s", "unknown_s"))
    assert sum(stacks.values()) / 1e6 == pytest.approx(sum(by_state.values()) + off_cpu_s, abs=1e-4)


def test_csv(ran):
    site = only(csv_rows(ran), kind="mpi_site", name="MPI_Barrier")
    assert site["location"] == f"{PROGRAMS / SOLVER}:{line_of(SOLVER, 'mpi')}"
    assert (site["calls"], site["function"], site["samples"]) == ("15", "main", "")
    assert float(site["time_s"]) == only(ran.expected["mpi"]["sites"], name="MPI_Barrier")["time_s"]
    assert only(csv_rows(ran), kind="openmp_construct")["calls"] == "2"
    assert only(csv_rows(ran, "--rank", "1"), kind="mpi_site", name="MPI_Barrier")["calls"] == "8"


def test_csv_of_regions_and_memory(job):
    profile = Written(10).site("MPI_Init", "main", 1, 1).site("MPI_Send", "main", 2, 1)
    profile.add("heaps", rank=0, peak_bytes=900, live_bytes=0, sampled_bytes=0, exact_bytes=1)
    for site, (line, step) in enumerate([(7, 1), (8, 2), (8, 3)], 1):
        profile.add("heap_frames", site=site, depth=0, **profile.place("main", line))
        profile.add("heap_sites", site=site, rank=0, peak_bytes=100 * site, peak_from_step=step,
                    peak_until_step=step, at_peak_bytes=0, live_bytes=0, allocated_bytes=100 * site,
                    sampled_bytes=0, blocks=1)
    profile.add("named_regions", region=1, name='=a,"b"\nc')
    profile.add("named_region_threads", region=1, rank=0, thread=0, calls=3, useful_ns=2 * SECOND,
                mpi_ns=0, openmp_wait_ns=0, openmp_overhead_ns=0, before_init_ns=0, serial=1)
    profile.save(job)
    rows = csv_rows(job)
    assert {row["location"]: (row["peak_bytes"], row["peak_is_lower_bound"])
            for row in rows if row["kind"] == "memory_site"} == \
        {"/src/app.c:7": ("100", "false"), "/src/app.c:8": ("300", "true")}
    region = only(rows, kind="region")
    assert region["name"] == "'" + r'=a,"b"\x0ac'
    assert (region["calls"], float(region["time_s"])) == ("3", 2)
    assert {row["name"]: row["outside_run"] for row in rows if row["kind"] == "mpi_site"} == \
        {"MPI_Init": "true", "MPI_Send": "false"}
    assert only(rows, kind="rank")["stands_for"] == "1"


def test_recursion_counts_once(job):
    Written(10).stack(3, "main", "even", "odd", "even").stack(1, "main", "even").save(job)
    assert by_callgrind_annotate(job, "cpu_ns", "--inclusive=yes")["/src/app.c:even"] == 4 * SECOND
    assert by_pprof(job, "cpu")["even"] == (4 * SECOND, 4 * SECOND)
    assert folded_stacks(job) == {("main", "even", "odd", "even"): 3e6, ("main", "even"): 1e6}


def test_users_text_stays_text(odd):
    costs, top = by_callgrind_annotate(odd, "cpu_ns"), by_pprof(odd, "cpu")
    rows = csv_rows(odd)
    for shown in ODD_NAMES.values():
        assert costs[f"/src/app.c:{shown}"] == top[shown][0] == SECOND
        only(rows, kind="sampled_function", function="'" * shown.startswith("=") + shown)
    assert only(rows, kind="rank")["name"] == "' @host"
    assert not [cell for row in rows for cell in row.values() if re.match(r"\s*[=+@-]", cell)]
    stacks = folded_stacks(odd)
    assert [(len(stack), count) for stack, count in stacks.items()] == [(2, 1e6)] * len(ODD_NAMES)
    assert ("main", r"semi\x3bcolon\x2012") in stacks


def test_a_profile_with_nothing_for_a_format(job):
    Written(1).save(job)
    for form, cause in [("folded", "not sampled"), ("pprof", "no samples"),
                        ("callgrind", "no samples")]:
        outcome = job.run(job.mpiprof, "report", "profile", "--format", form, "-o", "out", status=1)
        assert cause in outcome.stderr and job.files() == ["profile.json"]


@pytest.mark.parametrize("form", ["callgrind", "pprof", "folded", "csv"])
def test_a_full_disk(odd, form):
    outcome = odd.run(odd.mpiprof, "report", "profile", "--format", form, "-o", "/dev/full",
                      status=1)
    assert "No space left" in outcome.stderr
