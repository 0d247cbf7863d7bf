"""Labels that programs carry for other tools become named regions, and those tools keep working."""

import json
import sys

import pytest

from harness import OPEN_MPI, PROGRAMS, only
from user_api import regions_of, tree_of
from ways_in import link_flags, run_through

KOKKOS = ("-O0", "-DOMPI_SKIP_MPICXX", "-I/usr/include/trilinos", "-ltrilinos_kokkoscore")
KERNELS = {"early": 1, "solve": 3, "solve/stencil": 3, "solve/norm": 3, "solve/offsets": 3,
           "main::{lambda#5}": 1, "physics::Functor<double>/physics::Tag": 1}
WIDE = "wide \u00e9\u20ac\U0001f600"
RANGES = {"push": 1, WIDE: 1, "ex": 1, "registered": 1, "start": 4, "first": 1, "second": 1,
          "third": 1, "own": 1, "handed": 1, "last": 1}
SCRIPT = PROGRAMS / "labels/script.py"


def wide(*values):
    return pytest.param(*values, marks=pytest.mark.wide)


def lines_of(outcome, word):
    return [line.split(" ", 1)[1] for line in outcome.stdout.splitlines()
            if line.startswith(word + " ")]


def calls_of(report):
    return {name: region["calls"] for name, region in regions_of(report).items()}


def assert_times(report, outcome, names):
    """Each lies between the program's own readings inside and outside it, summed over ranks."""
    bounds = [line.split() for line in lines_of(outcome, "bounds")]
    assert {name for name, _, _ in bounds} == set(names.split())
    for name in names.split():
        least_s, most_s = (sum(float(row[column]) for row in bounds if row[0] == name)
                           for column in (1, 2))
        assert 0.99 * least_s - 1e-4 <= regions_of(report)[name]["time_s"] <= 1.01 * most_s + 1e-4


def profiled(job, *command, **variables):
    outcome = job.preloaded(*command, **variables)
    assert outcome.warnings == []
    return outcome, job.report()


def conda(prefix, name, path):
    found = list((prefix.parent / name).glob(path))
    if not found:
        pytest.skip(f"conda-forge's package is not under build/{name}: run tests/run-wide")
    return found[0]


@pytest.fixture
def nvtx3(prefix):
    return f"-I{conda(prefix, 'nvtx', 'targets/*/include/nvtx3')}"


@pytest.fixture
def ranges(build, nvtx3):
    return build("labels/nvtx.c", "gcc", nvtx3, "-pthread", "-ldl")


@pytest.fixture
def kokkos_tool(build):
    return build("labels/kokkos_tool.c", "gcc", "-shared", "-fPIC")


@pytest.mark.parametrize("way", ["outer-run", wide("preload"), wide("relink"), wide("inner-run")])
def test_kokkos_kernels_and_regions(request, job, build, way):
    program = build("labels/kernels.cc", OPEN_MPI, *link_flags(job, way), *KOKKOS)
    outcome = run_through(way, request, OPEN_MPI, program)
    assert outcome.warnings == [] and lines_of(outcome, "variables") == ["0", "0"]
    report = job.report()
    assert tree_of(report) == {path: 2 * calls for path, calls in KERNELS.items()}
    assert_times(report, outcome, "solve")
    regions = regions_of(report)
    assert regions["early"]["before_init_s"] >= 2 * 0.0199 and regions["early"]["time_s"] == 0
    assert only(regions["solve"]["mpi_sites"], name="MPI_Allreduce")["calls"] == 6


@pytest.mark.wide
def test_clang_s_lambdas_read_like_gcc_s(job, build):
    program = build("labels/kernels.cc", OPEN_MPI, *KOKKOS, env={"OMPI_CXX": "clang++"})
    assert tree_of(job.profile(program)) == KERNELS


@pytest.mark.parametrize("named_by", ["variable", "argument"])
def test_another_kokkos_tool_keeps_working(job, build, kokkos_tool, named_by):
    arguments = [f"--kokkos-tools-library={kokkos_tool}"] if named_by == "argument" else []
    outcome, report = profiled(job, build("labels/kernels.cc", OPEN_MPI, *KOKKOS), *arguments,
                               KOKKOS_PROFILE_LIBRARY=None if arguments else kokkos_tool)
    assert lines_of(outcome, "other") == ["begin norm", "end 77"] * 3 + ["finalize"]
    assert tree_of(report) == KERNELS


def test_a_program_s_own_kokkos_hooks_stay(job, build):
    outcome, _ = profiled(job, build("labels/kernels.cc", OPEN_MPI, *KOKKOS), "own")
    assert lines_of(outcome, "own") == ["hook solve"] * 3


@pytest.mark.parametrize("named_by", [None, "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY",
                                      "option"])
def test_a_static_kokkos_fences_only_as_it_would_have(job, build, kokkos_tool, named_by):
    command = [build("labels/static_kokkos.c", "gcc", "-ldl")]
    command += [kokkos_tool] if named_by == "option" else []
    variables = {named_by: kokkos_tool} if named_by not in (None, "option") else {}
    alone = lines_of(job.run(*command, **variables), "other")
    assert alone.count("fence") == (2 if named_by else 0)
    outcome, report = profiled(job, *command, **variables)
    assert lines_of(outcome, "other") == alone and tree_of(report) == {"stencil": 1, "norm": 1}


@pytest.mark.parametrize("form", ["header", "library", wide("clang"), wide("unoptimised"),
                                  wide("relinked"), wide("libompprof")])
def test_nvtx_ranges(job, build, prefix, nvtx3, form):
    folder = conda(prefix, "nvtx", "targets/*")
    flags = {"library": [f"-I{folder}/include", f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib",
                         "-lnvToolsExt"],
             "unoptimised": [nvtx3, "-O0", "-fno-pie", "-no-pie"],
             "relinked": [nvtx3, *link_flags(job)]}.get(form, [nvtx3])
    program = build("labels/nvtx.c", "clang" if form == "clang" else "gcc", *flags, "-pthread",
                    "-ldl")
    preload = {"relinked": None, "libompprof": job.libompprof}.get(form, job.libmpiprof)
    outcome = job.run(program, LD_PRELOAD=preload)
    report = job.report()
    assert outcome.warnings == [] and calls_of(report) == RANGES
    assert {f"push/{WIDE}/ex/registered", "push/start"} <= set(tree_of(report))
    assert_times(report, outcome, "first second third own handed last")
    assert lines_of(outcome, "tool") == ["none"]
    assert "MPIPROF_OUTPUT=" in outcome.stdout and "nvtx.so" not in outcome.stdout


def test_another_nvtx_tool_keeps_working(job, build, nvtx3, ranges):
    tool = build("labels/nvtx_tool.c", "gcc", nvtx3, "-shared", "-fPIC")
    alone, report = profiled(job, ranges, NVTX_INJECTION64_PATH=tool, MPIPROF_LABELS="off")
    assert calls_of(report) == {"own": 1}
    assert {"push third in other", "end 1006"} <= set(lines_of(alone, "other"))
    outcome, report = profiled(job, ranges, NVTX_INJECTION64_PATH=tool)
    # The tool has no hooks for two of the ways to start a range, so those have ids of ours.
    assert [line for line in lines_of(outcome, "other") if line[:-1] != "end "] == \
        [line for line in lines_of(alone, "other") if line != "end 0"]
    assert calls_of(report) == {**RANGES, "start": 3}
    assert_times(report, outcome, "first second third own handed last")


def test_labels_can_be_turned_off(job, build, ranges):
    job.run(job.mpiprof, "run", "--labels=off", ranges)
    assert calls_of(job.report()) == {"own": 1}
    job.run(job.mpiprof, "run", "--labels=off", build("labels/static_kokkos.c", "gcc", "-ldl"))
    assert calls_of(job.report()) == {}


def test_floods_of_labels_keep_their_totals_in_a_few_regions(job, ranges):
    steps = 50_000
    outcome, report = profiled(job, ranges, "floods", steps)
    assert calls_of(report) == {"recursion": 1001, **{f"step {n}": 1 for n in range(16)},
                                "step #": steps - 16, "never popped": steps, "never ended": steps,
                                "balanced": steps}
    assert_times(report, outcome, "recursion")
    assert len(report["region_tree"]) < 30


def test_too_many_labels_are_noted_and_leave_room_for_the_api(job, ranges):
    _, report = profiled(job, ranges, "unlike", 10_000)
    assert len(report["regions"]) == 3584 + 1 and calls_of(report)["written for us"] == 1
    assert only(json.loads(job.text("profile.json"))["sources"], name="regions")["status"] == \
        "truncated"


@pytest.mark.wide
def test_nvtx_from_python(job, prefix):
    script = "import nvtx\nfor n in range(99):\n  with nvtx.annotate('solve', domain='mine'):\n" \
             "    nvtx.end_range(nvtx.start_range(f'step {n}'))"
    _, report = profiled(job, conda(prefix, "nvtx-python", "bin/python3"), "-c", script)
    assert tree_of(report) == {"solve": 99, **{f"solve/step {n}": 1 for n in range(16)},
                               "solve/step #": 83}


def barriers_in(report, name):
    return sum(site["calls"] for site in regions_of(report)[name]["mpi_sites"]
               if site["name"] == "MPI_Barrier")


@pytest.mark.parametrize("flags", [(), wide(("-O0",)), wide(("-fno-plt",))])
def test_pcontrol_names_only_what_an_end_confirms(job, build, mpi, flags):
    tool = build("labels/pcontrol_tool.c", mpi, "-shared", "-fPIC")
    outcome = job.run(*mpi.launch(2), "env", f"LD_PRELOAD={job.libmpiprof}:{tool}",
                      build("labels/pcontrol.c", mpi, *flags))
    report = job.report()
    assert outcome.warnings == [] and tree_of(report) == {"solve": 2, "solve/halo": 6}
    assert_times(report, outcome, "solve")
    assert barriers_in(report, "halo") == barriers_in(report, "solve") == 6
    assert only(report["mpi"]["functions"], name="MPI_Barrier")["calls"] == 2 * 6
    assert lines_of(outcome, "other").count("end halo") == 6
    assert "stale" not in job.text("profile.json").replace("pcontrol.c", "")


def test_pcontrol_from_fortran(job, build, mpi):
    program = build("labels/pcontrol.f90", mpi)
    _, report = profiled(job, *mpi.launch(2), program)
    assert tree_of(report) == {"solve": 2, "solve/halo": 6} and barriers_in(report, "halo") == 6
    assert only(report["mpi"]["functions"], name="MPI_Barrier")["calls"] == 6


@pytest.mark.parametrize("version", ["system", *map(wide, ["3.10", "3.12", "3.13", "3.14"])])
def test_the_python_module(job, prefix, version):
    python = sys.executable if version == "system" else conda(prefix, "pythons",
                                                              f"{version}/bin/python3")
    outcome = job.run(job.mpiprof, "run", python, "-B", SCRIPT, PYTHONPATH=None)
    report = job.report()
    assert outcome.warnings == [] and lines_of(outcome, "loaded") == ["True None"]
    assert tree_of(report) == {"solve": 1, "solve/r\u00e9sidu": 1, "factorial": 4, "generator": 1,
                               "generator/inside": 1, "coroutine": 1, "coroutine/inside": 1}
    assert_times(report, outcome, "solve")
    absent = job.run(python, "-B", SCRIPT, PYTHONPATH=job.lib / "mpiprof/site-packages")
    assert lines_of(absent, "loaded")[0].startswith("False")
    assert lines_of(absent, "results") == lines_of(outcome, "results") == ["6 factorial 1 2"]


def test_the_user_s_python_path_comes_first(job):
    (job.folder / "mine").mkdir()
    (job.folder / "mine/mpiprof.py").write_text("print('mine')")
    assert job.preloaded(sys.executable, "-B", "-c", "import mpiprof",
                         PYTHONPATH="mine").stdout == "mine\n"
