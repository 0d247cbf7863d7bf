"""What the kernel and hwloc say about a rank, and what the program's surroundings keep."""

import os
import socket

import pytest

from expectations import assert_expectations
from harness import OPEN_MPI, only, output_of


def test_usage_forks_and_a_changed_folder(job, build):
    outcome = job.preloaded(*OPEN_MPI.launch(1), build("process/surroundings.c", OPEN_MPI))
    assert job.files() == ["elsewhere", "profile.json", "profile.txt"]
    report = job.report()
    assert_expectations(report, "process/surroundings.c")
    (thread,) = report["threads"]
    assert thread["cpu_s"] == pytest.approx(float(outcome.stdout), rel=0.05)
    assert thread["minor_faults"] == pytest.approx(25600, rel=0.05)
    assert 50 <= thread["voluntary_switches"] < 100
    assert thread["measured_s"] > thread["cpu_s"] + 0.15
    assert 100 << 20 < report["ranks"][0]["peak_rss_bytes"] < 160 << 20


def test_placement_agrees_with_hwloc_s_own_tool(job, build):
    cpus = sorted(os.sched_getaffinity(0))
    pinned = [cpus[-1], cpus[0]]
    program = build("mpi/ring.c", OPEN_MPI)
    report = job.profile(*OPEN_MPI.launch(1), "--bind-to", "none", "taskset", "-c", pinned[0],
                         program, ":", "-np", 1, "taskset", "-c", pinned[1], program)
    for rank, cpu in enumerate(pinned):
        cores, numa_nodes = (
            output_of("hwloc-calc", "--disallowed", "--pi", "--lo", "-I", kind, f"pu:{cpu}").strip()
            for kind in ("core", "numa"))
        only(report["ranks"], rank=rank, host=socket.gethostname(), cores=cores,
             numa_nodes=numa_nodes)
        only(report["threads"], rank=rank, cpus=str(cpu), cores=cores, numa_nodes=numa_nodes)


def test_placement_on_a_machine_with_a_numa_node_for_each_core(job, build):
    last = max(os.sched_getaffinity(0))
    machine = f"package:{last + 1} numa:1 core:1 pu:1"
    report = job.profile(*OPEN_MPI.launch(1), "--bind-to", "none", "taskset", "-c", last, "env",
                         f"HWLOC_SYNTHETIC={machine}", build("mpi/ring.c", OPEN_MPI),
                         HWLOC_COMPONENTS=None)  # with that, hwloc ignores the other
    only(report["ranks"], cores=str(last), numa_nodes=str(last))
