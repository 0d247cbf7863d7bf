"""Prints the nanoseconds of an mpi4py round trip, with the profile stopped and with it running.

A stopped profile's stubs jump straight to the MPI. The two take turns, to see the same machine.
"""

import importlib
import statistics
import sys
import time

BATCHES = 101
ROUNDS = int(sys.argv[1])
MPI = importlib.import_module("mpi4py.MPI")


def round_trip_ns(message: bytearray, level: int) -> float:
    comm = MPI.COMM_WORLD
    MPI.Pcontrol(level)
    comm.Barrier()
    start_s = time.perf_counter()
    if comm.rank == 0:
        for _ in range(ROUNDS):
            comm.Send(message, 1)
            comm.Recv(message, 1)
    else:
        for _ in range(ROUNDS):
            comm.Recv(message, 0)
            comm.Send(message, 0)
    return (time.perf_counter() - start_s) / ROUNDS * 1e9


batches = [[round_trip_ns(bytearray(8), level) for level in (0, 1)] for _ in range(BATCHES)]
if MPI.COMM_WORLD.rank == 0:
    print(*(f"{statistics.median(times):.1f}" for times in zip(*batches)))
