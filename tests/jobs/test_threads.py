"""A program's threads may be cancelled, have little stack, and be many."""

import re

import pytest

from harness import MPICH, OPEN_MPI, by_name, only
from user_api import linked_with

EVERYTHING = ["--stacks", "--memory", "--counters", "page-faults"]
OPTIONS = pytest.mark.parametrize("options", [[], EVERYTHING], ids=["default", "everything"])


def with_api(job, build, source, mpi):
    """Linked with the API that does nothing, which a preload takes over from."""
    return build(source, mpi, "-pthread", "-fopenmp", "-Wl,-z,now",
                 *linked_with(job, "mpiprof-dummy"))


def figures(outcome):
    return {name: int(value) for name, value in re.findall(r"^(\w+) (-?\d+)$", outcome.stdout,
                                                           re.MULTILINE)}


@OPTIONS
def test_cancellation_does_not_act_inside_the_profiler(job, build, options):
    program = with_api(job, build, "threads/cancelled.c", MPICH)
    job.run(job.mpiprof, "run", *options, "--", *MPICH.launch(1), program)
    report = job.report()
    assert report["job"]["end"] == "finalize"
    only(report["mpi"]["sites"], name="MPI_Comm_rank", function="work_while_cancelled", calls=100)


@OPTIONS
def test_a_first_call_takes_little_more_stack(job, build, mpi, options):
    command = [*mpi.launch(1), with_api(job, build, "threads/stack_use.c", mpi)]
    bare = figures(job.run(*command))
    profiled = figures(job.run(job.mpiprof, "run", *options, "--", *command))
    more_bytes = {name: profiled[name] - bare[name] for name in bare}
    # The most is a wait's, which keeps room for 32 requests and their statuses.
    assert len(more_bytes) == 8 and max(more_bytes.values()) < 2048, more_bytes


def crowd(job, build, count, *before, **variables):
    program = build("threads/crowd.c", OPEN_MPI, "-pthread")
    return figures(job.run(*OPEN_MPI.launch(1), *before, "env", f"LD_PRELOAD={job.libmpiprof}",
                           program, count, MALLOC_ARENA_MAX=1, **variables))


@pytest.mark.parametrize("counters", [None, "page-faults"])
def test_a_thread_costs_the_same_among_thousands(job, build, counters):
    count = 3000
    cost = crowd(job, build, count, MPIPROF_COUNTERS=counters)
    # A walk over as little as 256 bytes for each of the others would touch 750 KiB.
    assert cost["more_kib"] < 500
    # A thread's own stack and guard page are two.
    assert cost["mappings"] < 2.1 * count
    assert counters or cost["descriptors"] == 0
    assert by_name(job.report(), "calls")["Comm_rank"] == count + 4


def test_the_program_keeps_room_for_timers(job, build):
    """In a user namespace of its own, the limit counts no other job's timers."""
    if job.run("unshare", "--map-root-user", "true", status=None).status != 0:
        pytest.skip("this machine allows no user namespaces")
    limited = ["unshare", "--map-root-user", "prlimit", "--sigpending=300"]
    assert crowd(job, build, 400, *limited)["timers"] == 100
    assert "ran short" in only(job.report()["sources"], name="samples")["reason"]
