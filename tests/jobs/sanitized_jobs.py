"""Real jobs on a profiler built with AddressSanitizer and UBSan, which end it at the first fault.
Collected by tests/run-sanitized."""

import pytest

from counting import need
from expectations import assert_expectations
from harness import MPICH, by_name, line_of, only
from user_api import linked_with


@pytest.fixture
def sanitized(job, build):
    def run(source, ranks, *arguments, flags=(), **variables):
        program = build(source, MPICH, "-fsanitize=address,undefined",
                        "-fno-optimize-sibling-calls", *flags, env={"MPICH_CC": "clang"})
        # MPICH and libomp leak, so leaks are left to the unit tests.
        job.run(*MPICH.launch(ranks), "env", f"LD_PRELOAD={job.libmpiprof}", program, *arguments,
                LSAN_OPTIONS="detect_leaks=0", **variables)
        return job.report()
    return run


@pytest.mark.parametrize("name, ranks", [("collectives", 3), ("receives", 1), ("handles", 3),
                                         ("freed_requests", 2), ("one_sided", 2), ("files", 2)])
def test_mpi(sanitized, name, ranks):
    assert_expectations(sanitized(f"mpi/{name}.c", ranks, MPIPROF_STACKS="on"), f"mpi/{name}.c")


def test_a_folded_merge(sanitized):
    report = sanitized("mpi/ring.c", 12, MPIPROF_DETAIL_RANKS=0)
    assert by_name(report, "bytes_sent")["Send"] == 12 * 2000


def test_openmp_with_mpi(sanitized):
    report = sanitized("openmp/hybrid.c", 2, flags=("-fopenmp",), MPIPROF_STACKS="on",
                       OMP_WAIT_POLICY="passive")
    only(report["openmp"]["constructs"], kind="parallel", count=2,
         line=line_of("openmp/hybrid.c", "hybrid_region"))


def test_counters_on_threads_of_every_kind(job, sanitized):
    need("page-faults")
    for source, ranks in (("counters/hybrid.c", 2), ("counters/threads.c", 1)):
        report = sanitized(source, ranks, flags=("-fopenmp", *linked_with(job, "mpiprof-dummy")),
                           MPIPROF_COUNTERS="page-faults,sde:::none::none,PAPI_L2_DCN",
                           OMP_WAIT_POLICY="passive")
        assert report["counters"]["job"]["counters"]["page-faults"] > 12000
