"""A wrapper with two callers. Rank 0 prints what the calls of each took by its own clock."""

import time

from mpi4py import MPI

WORLD = MPI.COMM_WORLD
sent, received = bytearray(1 << 20), bytearray(1 << 20)
seconds = {"many": 0.0, "few": 0.0}


def receive(comm: MPI.Comm, source: int, caller: str) -> None:
    start = time.perf_counter()
    comm.Recv(received, source)  # @recv
    seconds[caller] += time.perf_counter() - start


def many() -> None:
    while seconds["many"] < seconds["few"] / 2:
        request = MPI.COMM_SELF.Isend(sent, 0)
        receive(MPI.COMM_SELF, 0, "many")
        request.Wait()


def few() -> None:
    WORLD.Send(b"?", 1)
    receive(WORLD, 1, "few")


for _ in range(6):
    if WORLD.rank == 0:
        few()
        many()
    else:
        WORLD.Recv(received, 0)
        time.sleep(0.07)
        WORLD.Send(b"!", 0)
if WORLD.rank == 0:
    print(seconds["many"], seconds["few"])
