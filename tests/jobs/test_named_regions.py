"""The user API's named regions, and the ways to build without them."""

import json

import pytest

from harness import OPEN_MPI, exported_symbols, line_of, only, output_of
from user_api import EXAMPLES, linked_with, regions_of, tree_of

SERIAL, HYBRID = "regions/serial.c", "regions/hybrid.c"
UNIT_S = 0.15


@pytest.fixture
def serial(job, build):
    return build(SERIAL, "gcc", "-pthread", *linked_with(job))


def quietly(job, *command, **variables):
    outcome = job.run(*command, **variables)
    assert outcome.warnings == []
    return outcome.stdout.split(), job.report()


def test_nested_regions_have_their_own_time_and_samples(job, serial):
    (own_s, open_s, closed_s, *counts), report = quietly(job, serial)
    outer, inner = report["regions"]
    assert tree_of(report) == {"outer": 1, "outer/inner": 5, "inner": 1}
    assert counts == ["6", "0", "-1"] and inner["calls"] == 6
    assert 0.15 <= float(own_s) * 0.999 <= float(open_s) <= float(closed_s) * 1.001
    assert outer["time_s"] == pytest.approx(float(closed_s), rel=1e-3)
    assert outer["time_s"] < report["job"]["wall_s"]
    nested = only(report["region_tree"], depth=1)
    assert outer["self_s"] == pytest.approx(outer["time_s"] - nested["time_s"])
    for region, expected in ((outer, {"in_outer": 0.05, "in_inner": 0.1}),
                             (inner, {"in_inner": 0.1})):
        sampled = {row["function"]: row["self_s"] for row in region["functions"]
                   if row["function"] in ("in_outer", "in_inner")}
        assert sampled == pytest.approx(expected, abs=0.03)
    assert "\n  inner " in job.text()


def test_recursion_counts_once(job, serial):
    _, report = quietly(job, serial, "recursion")
    odd, even = (regions_of(report)[name] for name in ("odd", "even"))
    assert (odd["calls"], even["calls"]) == (500, 500)
    assert 0.05 <= even["self_s"] <= even["time_s"] <= odd["time_s"] <= report["job"]["wall_s"]
    assert list(tree_of(report)) == ["odd", "odd/even", "odd/even/odd"]


def test_regions_belong_to_their_threads_and_end_with_them(job, serial):
    _, report = quietly(job, serial, "threads")
    assert tree_of(report) == {"main": 1, "worker": 3}
    main, worker = report["regions"]
    assert 0.03 <= worker["time_s"] <= main["time_s"] - 0.3


@pytest.mark.parametrize("steps, names, tree", [
    ("+solve -slove -solve +next -typo -next", ['"slove"', '"solve"'], {"solve": 1, "next": 1}),
    ("+all +a +b -a -b +c", ['"a"', '"b"'], {"all": 1, "all/a": 1, "all/a/b": 1, "all/c": 1}),
    ("-stray +a -a -a", ['"stray"', "none open"], {"a": 1}),
    ("+ +a -a -", ["no name"], {"a": 1}),
])
def test_a_mistake_gets_one_warning(job, serial, steps, names, tree):
    (warning,) = job.run(serial, *steps.split()).warnings
    report = job.report()
    assert all(name in warning for name in names)
    assert only(report["sources"], name="regions")["reason"] in warning
    assert tree_of(report) == tree


def test_any_name_stays_text(job, serial):
    names = ['"q" \\ <b>%s%n', "\x1b[2Jé", "x" * 1000, "é" * 200]
    _, report = quietly(job, serial, *[sign + name for name in names for sign in "+-"])
    assert set(regions_of(report)) == {*names[:2], "x" * 255, "é" * 127}
    assert "\x1b" not in job.full_text()


@pytest.mark.parametrize("case, kept", [("wide", 4096), ("deep", 64)])
def test_regions_past_a_limit_are_noted(job, serial, case, kept):
    _, report = quietly(job, serial, case)
    assert [region["calls"] for region in report["regions"]] == [1] * kept
    assert only(report["sources"], name="regions")["status"] == "truncated"


def test_scope_guard(job, build):
    _, report = quietly(job, build("regions/guard.cc", "g++", "-std=c++98", *linked_with(job)))
    assert tree_of(report) == {"steps": 1, "steps/a name too long to be held in place !": 4}


def test_fortran_module(job, build):
    printed, report = quietly(job, build("regions/padded.f90", "gfortran", *linked_with(job)))
    assert tree_of(report) == {"solve": 3, "solve/sol": 3}
    assert printed[::2] == ["3", "-1"]
    assert float(printed[1]) == pytest.approx(regions_of(report)["solve"]["time_s"], rel=0.01)


def test_the_dummy_does_nothing_until_the_real_library_is_preloaded(job, build):
    dummy = job.lib / "libmpiprof-dummy.so"
    assert "NEEDED" not in output_of("readelf", "-d", dummy)
    assert exported_symbols(dummy) == {name for name in exported_symbols(job.libmpiprof)
                                       if name.startswith("mpiprof_")}
    program = build("regions/padded.f90", "gfortran", *linked_with(job, "mpiprof-dummy"))
    assert [float(word) for word in job.run(program).stdout.split()] == [0, 0, -1]
    assert job.files() == []
    for library in (job.libmpiprof, job.libompprof):
        assert tree_of(quietly(job, program, LD_PRELOAD=library)[1])["solve"] == 3
        (job.folder / "profile.json").unlink()


@pytest.mark.parametrize("source, compiler, printed", [(SERIAL, "gcc", ["0", "0", "-1"]),
                                                       ("regions/guard.cc", "clang++", ["0"])])
def test_builds_that_need_no_library(job, build, source, compiler, printed):
    flags = [linked_with(job)[0], "-Wall", "-Wextra", "-pedantic", "-Werror", "-pthread", "-O0"]
    disabled = build(source, compiler, *flags, "-DMPIPROF_DISABLE")
    assert "mpiprof_" not in output_of("nm", disabled)
    for program in (disabled, build(source, compiler, *flags, job.lib / "libmpiprof-dummy.a")):
        assert job.run(program).stdout.split()[-3:] == printed
    assert job.files() == []


def run_hybrid(job, build, mpi, *arguments, ranks=2, compiler="gcc", **variables):
    program = build(HYBRID, mpi, "-fopenmp", *linked_with(job, "mpiprof-dummy"),
                    env={"OMPI_CC": compiler, "MPICH_CC": compiler})
    return job.run(job.mpiprof, "run", "--", *mpi.launch(ranks), program, *arguments,
                   OMP_WAIT_POLICY="passive", **variables)


def test_each_region_has_its_mpi_openmp_and_efficiency(job, build, mpi):
    compiler = "gcc" if mpi.is_open_mpi else "clang"
    assert run_hybrid(job, build, mpi, compiler=compiler).warnings == []
    report = job.report()
    regions = regions_of(report)
    for name, count in (("three", 12), ("five", 20), ("all", 36)):
        site = only(regions[name]["mpi_sites"], line=line_of(HYBRID, "exchange"))
        assert (site["calls"], site["bytes_sent"], site["bytes_received"]) == \
            (count, 100 * count, 100 * count)
        assert only(regions[name]["constructs"], line=line_of(HYBRID, "team"))["count"] == count
        assert only(regions[name]["constructs"], kind="critical")["count"] == 2 * count
    assert only(report["mpi"]["sites"], name="MPI_Sendrecv")["calls"] == 36
    assert tree_of(report)["all/three/body"] == 24 and tree_of(report)["all/body"] == 8

    # A region around everything is the job.
    assert regions["all"]["time_s"] == pytest.approx(sum(r["wall_s"] for r in report["ranks"]))
    for field in ("useful_s", "mpi_s", "openmp_wait_s", "idle_s"):
        assert regions["all"][field] == pytest.approx(sum(t[field] for t in report["threads"]),
                                                      abs=1e-4)
    assert regions["all"]["efficiency"] == pytest.approx(report["efficiency"], abs=1e-3)
    assert regions["setup"]["time_s"] == 0 and regions["setup"]["before_init_s"] >= 0.1
    assert regions["setup"]["constructs"] == []

    one = json.loads(job.run(job.mpiprof, "report", "profile.json", "--rank", "1", "--format",
                             "json").stdout)
    assert only(regions_of(one)["five"]["mpi_sites"])["calls"] == 10


@pytest.mark.alone
def test_planted_losses_show_in_their_regions(job, build, mpi):
    run_hybrid(job, build, mpi, compiler="gcc" if mpi.is_open_mpi else "clang")
    regions = regions_of(job.report())
    for name, factor, expected in (("serial", "openmp_serial", 0.5),
                                   ("uneven threads", "openmp_load_balance", 0.75),
                                   ("uneven ranks", "mpi_load_balance", 0.75)):
        efficiency = regions[name]["efficiency"]
        assert efficiency[factor] == pytest.approx(expected, abs=0.1)
        # The program sleeps in place of work.
        assert efficiency["activity_blocked"] < 0.1
        assert efficiency["parallel"] / efficiency["activity"] == pytest.approx(expected, abs=0.1)
    assert regions["uneven threads"]["time_s"] == pytest.approx(4 * UNIT_S, rel=0.25)


def test_folded_ranks_keep_their_regions(job, build):
    run_hybrid(job, build, OPEN_MPI, ranks=24, MPIPROF_DETAIL_RANKS=1)
    report = job.report()
    five = regions_of(report)["five"]
    assert (five["calls"], only(five["mpi_sites"])["calls"]) == (48, 240)
    assert five["efficiency_estimated"] and report["job"]["folded_rank_count"] > 0
    assert regions_of(report)["serial"]["idle_s"] == pytest.approx(
        regions_of(report)["serial"]["time_s"], rel=1e-3)


def test_a_job_that_dies_keeps_its_open_regions(job, build):
    run_hybrid(job, build, OPEN_MPI, "die", ranks=1, status=None)
    report = job.report()
    assert report["job"]["end"] == "incomplete"
    assert regions_of(report)["uneven ranks"]["time_s"] >= UNIT_S
    assert regions_of(report)["all"]["time_s"] == pytest.approx(report["job"]["wall_s"])


def test_the_example(job, build):
    program = build(EXAMPLES / "regions.c", OPEN_MPI, "-fopenmp", *linked_with(job))
    _, report = quietly(job, *OPEN_MPI.launch(2), program, OMP_NUM_THREADS=1)
    assert tree_of(report) == {"step": 100, "step/relax": 100, "step/converge": 100}
