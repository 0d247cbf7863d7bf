"""Rank 0 polls for rank 1, which sleeps for as many seconds as the argument says."""

import sys
import time

from mpi4py import MPI


def wait_for(request):
    while not request.Test():  # @poll
        pass


comm = MPI.COMM_WORLD
comm.Barrier()
if comm.rank == 0:
    start = time.monotonic()
    wait_for(comm.Irecv(bytearray(1), 1))
    print(time.monotonic() - start)
else:
    time.sleep(float(sys.argv[1]))  # @sleep
    comm.Send(bytearray(1), 0)
