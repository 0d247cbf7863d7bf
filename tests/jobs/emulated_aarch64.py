"""Real jobs through the aarch64 stubs, under qemu-user. tests/run-aarch64 runs these."""

import json
import os
import re

import pytest

from harness import MPICH, line_of, only, output_of

ROOT = os.environ["QEMU_LD_PREFIX"]
LIBRARIES = f"{ROOT}/usr/lib/aarch64-linux-gnu"


def cross_built(build, source, *flags):
    return build(source, "aarch64-linux-gnu-gcc", "-mbranch-protection=pac-ret",
                 "-Wl,--allow-shlib-undefined", *flags)


def emulated(job, program, *arguments, **variables):
    outcome = job.run("qemu-aarch64", "-E", f"LD_PRELOAD={job.libmpiprof}", program, *arguments,
                      OMP_WAIT_POLICY="passive", **variables)
    assert outcome.warnings == []
    return json.loads(job.run("qemu-aarch64", job.mpiprof, "report", "profile.json",
                              "--format", "json").stdout)


def test_c_and_fortran_calls(job, build):
    source = "mpi/fortran_from_c.c"
    include = re.search(r"-I\S+", output_of(MPICH.tool("mpicc"), "-show"))[0]
    program = cross_built(build, source, include, f"{LIBRARIES}/libmpichfort.so.12",
                          f"{LIBRARIES}/libmpich.so.12")
    mpi = emulated(job, program, UCX_MEM_EVENTS="no", UCX_TLS="self")["mpi"]
    only(mpi["sites"], name="MPI_Sendrecv", calls=3, bytes_sent=12, bytes_received=12,
         line=line_of(source, "exchange"))
    only(mpi["functions"], name="MPI_Wtime", calls=3)


def test_regions_and_their_stacks(job, build):
    source = "sampling/stacks.c"
    report = emulated(job, cross_built(build, source, "-fopenmp"), "regions")
    only(report["openmp"]["constructs"], kind="parallel", line=line_of(source, "region"), count=2)
    functions = report["samples"]["functions"]
    assert only(functions, function="early")["total_s"] == pytest.approx(0.3, rel=0.3)
    assert only(functions, function="late")["total_s"] == pytest.approx(0.1, rel=0.3)


def test_tasks_and_a_barrier_that_is_a_tail_call(job, build):
    source = "openmp/last_calls.c"
    constructs = emulated(job, cross_built(build, source, "-fopenmp"))["openmp"]["constructs"]
    assert only(constructs, kind="task", line=line_of(source, "task"), count=2)["time_s"] > 0
    only(constructs, kind="barrier", line=line_of(source, "barrier"), count=2)
