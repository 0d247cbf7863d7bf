"""What `mpiprof status` says of jobs that hang."""

import pytest

from background import started, status_with
from harness import line_of

HANGS = "rescue/hangs.c"
TIME = r"for [\d.]+ \w+( to [\d.]+ \w+)?"


def at(marker):
    return rf"{TIME}, in \S+ \(?hangs\.c:{line_of(HANGS, marker)}\b"


@pytest.mark.parametrize("way, cycles, patterns", [
    ("cycle", [[0, 1, 2]],
     [f"ranks 0-2: inside MPI_Recv {at('cycle')}", f"rank 3: inside MPI_Barrier {at('bystander')}",
      "rank 2 waits for rank 0", "rank 3 waits for ranks 0-2", "Cycle: 0 -> 1 -> 2 -> 0,",
      "deadlock of ranks 0-3"]),
    ("requests", [[3, 2]],
     [f"rank 3: polling with MPI_Test {at('poll')}", f"ranks 0-2: inside MPI_Wait {at('wait')}",
      "ranks 0-2 wait for rank 3", "rank 3 waits for rank 2", "Cycle: 3 -> 2 -> 3,"]),
    ("mismatch", [[0, 2]],
     ["rank 2: inside MPI_Barrier", "ranks 0-1, 3 wait for rank 2", "deadlock of ranks 0-3"]),
    ("slow", [],
     ["rank 3: outside MPI", "rank 0 waits for any rank", "rank 1 waits for rank 0",
      r"rank 2: inside MPI_Finalize for ([2-9]\d\d ms|[\d.]+ s)"]),
], ids=["cycle", "requests", "mismatch", "slow"])
def test_status(job, build, mpi, way, cycles, patterns):
    with started(job, job.mpiprof, "run", *mpi.launch(4), build(HANGS, mpi), way):
        shown = status_with(job, "4 ranks, running for", *patterns)
        assert ("deadlock" in shown) == bool(cycles)
        job.run(job.mpiprof, "recover", "-o", "hung")
    assert job.report("hung")["cycles"] == cycles
