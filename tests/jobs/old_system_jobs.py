"""Makes sure that tests/run-old-system tests what it claims to."""

import re

from harness import output_of


def test_the_profiler_was_built_by_the_old_compiler(prefix):
    notes = output_of("readelf", "-p", ".comment", prefix / "lib/libmpiprof-core.so")
    assert set(re.findall(r"GCC: \(.*\) (\d+)\.", notes)) == {"8"}


def test_ranks_and_the_command_run_on_the_old_glibc(job, build, mpi):
    for program in ([job.mpiprof, "--version"], [build("mpi/ring.c", mpi)]):
        trace = job.preloaded(*program, LD_DEBUG="libs").stderr
        (libc,) = set(re.findall(r"calling init: (\S+/libc\.so\.6)", trace))
        assert (job.folder / libc).resolve().name == "libc-2.28.so"
