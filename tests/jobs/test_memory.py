"""--memory, against programs that allocate known sizes at marked lines."""

import sys
from ctypes.util import find_library

import pytest

from harness import OPEN_MPI, SOURCE_ROOT, line_of, only

MB = 1_000_000
ALLOCATORS = ["glibc", "jemalloc", "tcmalloc_minimal"]


def preload_for(allocator):
    if allocator == "glibc":
        return None
    return find_library(allocator) or pytest.skip(f"{allocator} is not installed")


def track(job, *command, **variables):
    assert job.run(job.mpiprof, "run", "--memory", *command, **variables).warnings == []
    return job.report()["memory"]


def at(rows, source, marker):
    return only([row for row in rows if (row["file"] or "").endswith(source)],
                line=line_of(source, marker))


def peaks(memory, source, markers):
    return {marker: at(memory["sites"], source, marker)["peak_bytes"] for marker in markers}


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_the_malloc_family(job, build, allocator):
    source = "memory/planted.c"
    memory = track(job, build(source, "gcc", "-pthread"), LD_PRELOAD=preload_for(allocator))
    live = {"calloc": 3 * MB, "aligned_alloc": 64000, "memalign": 256000, "valloc": 409600,
            "posix_memalign": 5 * MB, "strdup": MB, "realloc": 7 * MB, "late": 9 * MB}
    freed = {"scratch": 6 * MB, "held": 2 * MB, "threads": 8 * MB, "before_realloc": MB,
             "summit": 40 * MB}
    at_peak = {**live, "late": 0, "summit": 40 * MB}
    for marker, size in {**live, **freed}.items():
        site = at(memory["sites"], source, marker)
        assert (site["peak_bytes"], site["live_bytes"], site["at_peak_bytes"], site["estimated"]) \
            == (size, live.get(marker, 0), at_peak.get(marker, 0), False), marker
    assert at(memory["sites"], source, "scratch")["peak_is_lower_bound"]
    assert not at(memory["sites"], source, "held")["peak_is_lower_bound"]
    churn = at(memory["sites"], source, "churn")
    assert (churn["blocks"], churn["allocated_bytes"], churn["live_bytes"]) == (8000, 160 * MB, 0)

    small = at(memory["sites"], source, "small")
    assert small["estimated"] and small["peak_bytes"] == pytest.approx(20 * MB, rel=0.01)
    assert small["blocks"] == pytest.approx(100000, rel=0.01)
    (rank,) = memory["ranks"]
    assert rank["peak_bytes"] == sum(row["bytes"] for row in rank["at_peak"])
    assert rank["peak_bytes"] == pytest.approx(sum(at_peak.values()) + 20 * MB, rel=0.01)
    assert [(row["name"], row["bytes"]) for row in memory["variables"]
            if row["module"] == "planted"] == [("big_table", 4 * MB), ("text", 3 * MB)]
    assert f"planted.c:{small['line']}" in job.text() and "big_table" in job.text()


def test_every_block_can_be_exact(job, build):
    source = "memory/planted.c"
    memory = track(job, "--memory-exact", "1", build(source, "gcc", "-pthread"))
    small = at(memory["sites"], source, "small")
    assert (small["peak_bytes"], small["blocks"], memory["estimated"]) == (20 * MB, 100000, False)


def check_containers(memory):
    source = "memory/containers.cc"
    # A vector that doubles holds its old and new blocks at once.
    expected = {"scratch": 5 * MB, "array": 8 * MB, "aligned": 256000, "nothrow": 700000,
                "grown": 12 << 20, "string": 3 * MB, "unique": 4 * MB, "list": 20 * MB,
                "lambda": 600000}
    assert peaks(memory, source, expected) == pytest.approx(expected, rel=0.01)
    assert [at(memory["sites"], source, marker)["live_bytes"] for marker in expected] == [0] * 9
    assert only(memory["variables"], name="mesh::lookup")["bytes"] == 1200000


@pytest.mark.parametrize("level, allocator", [("-O0", "glibc"), *(("-O2", a) for a in ALLOCATORS)])
def test_containers_are_passed_over(job, build, level, allocator):
    program = build("memory/containers.cc", "g++", level, "-std=c++17", "-pthread")
    check_containers(track(job, program, LD_PRELOAD=preload_for(allocator)))


def test_a_cxx_library_that_is_loaded_privately(job, build):
    library = build("memory/containers.cc", "g++", "-std=c++17", "-pthread", "-shared", "-fPIC")
    check_containers(track(job, sys.executable, "-c",
                           f"import ctypes; assert ctypes.CDLL('{library}').plant() == 0"))


def test_fortran(job, build, mpi):
    source = "memory/arrays.f90"
    memory = track(job, *mpi.launch(2), build(source, mpi))
    expected = {"early": 8 * MB, "grid": 24 * MB, "alloc_mem": 6 * MB}
    assert peaks(memory, source, expected) == pytest.approx(expected, rel=0.01)
    grid = at(memory["sites"], source, "grid")
    assert (grid["max_peak_bytes"], grid["max_rank"], grid["live_bytes"]) == (16 * MB, 1, 0)
    assert only(memory["variables"], name="fields::table")["bytes"] == 2 * MB


def check_ranks(memory, ranks):
    for rank in ranks:
        live = only(memory["ranks"], rank=rank)["at_peak"]
        expected = {"early": 4 * MB, "alloc_mem": (rank + 1) * 10 * MB, "parallel": 2 * MB}
        assert {marker: at(live, "memory/ranks.c", marker)["bytes"] for marker in expected} \
            == pytest.approx(expected, rel=0.01)


def test_each_ranks_peak_with_the_library_preloaded_by_hand(job, build, mpi):
    job.run(*mpi.launch(2), build("memory/ranks.c", mpi, "-fopenmp"),
            LD_PRELOAD=f"{job.libmpiprof}:{job.lib / 'libmpiprof-heap.so'}")
    memory = job.report()["memory"]
    check_ranks(memory, [0, 1])
    assert at(memory["sites"], "memory/ranks.c", "alloc_mem")["live_bytes"] < 0.1 * MB
    assert "Live at rank 1's peak" in job.text()


def test_a_killed_job_keeps_its_memory_figures(job, build):
    job.run(job.mpiprof, "run", "--memory", *OPEN_MPI.launch(1),
            build("memory/ranks.c", OPEN_MPI, "-fopenmp"), "die", status=None)
    report = job.report()
    assert report["job"]["end"] == "incomplete"
    check_ranks(report["memory"], [0])


def test_the_setting_without_the_library_says_what_to_preload(job, build):
    outcome = job.preloaded(*OPEN_MPI.launch(2), build("memory/ranks.c", OPEN_MPI, "-fopenmp"),
                            MPIPROF_MEMORY=" On ")
    (warning,) = outcome.warnings
    assert f"{job.lib / 'libmpiprof-heap.so'} in LD_PRELOAD" in warning
    report = job.report()
    assert report["memory"] is None
    assert only(report["sources"], name="memory")["status"] == "unavailable"


def test_off_tracks_nothing_even_with_the_library(job, build):
    job.run(job.mpiprof, "run", "--memory=off", build("memory/planted.c", "gcc", "-pthread"),
            LD_PRELOAD=job.lib / "libmpiprof-heap.so")
    assert job.report()["memory"] is None


def test_the_example(job, build):
    memory = track(job, *OPEN_MPI.launch(2), build(SOURCE_ROOT / "examples/memory.c", OPEN_MPI))
    assert memory["sites"][0]["peak_bytes"] == 40 << 20
    assert only(memory["variables"], name="weights")["bytes"] == 2 << 20


@pytest.mark.wide
def test_the_line_whose_memory_grows_until_the_job_dies(job):
    """Line 7 allocates more than the leak on line 10 does in the half that is judged, but once."""
    (job.folder / "leak.c").write_text(
        "#include <signal.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
        "void *volatile kept;\nint main(void) {\n"
        "    kept = memset(malloc(120 << 20), 1, 120 << 20);\n"
        "    for (int step = 0; step < 200; step++) {\n        usleep(10000);\n"
        "        kept = memset(malloc(1 << 20), 1, 1 << 20);\n    }\n    raise(SIGKILL);\n}\n")
    job.run("gcc", "-g", "leak.c", "-o", "leak")
    job.run(job.mpiprof, "run", "--memory", "-o", "leak", "./leak", status=None)
    finding = job.report("leak.json")["findings"][0]
    assert (finding["kind"], finding["line"]) == ("memory_growth", 10)
    assert "still held 200 MiB" in finding["text"]
