"""Rank 0 waits for a message, and rank 1 works and is then killed."""

import os
import signal
import time

from mpi4py import MPI


def work():
    start = time.thread_time()
    while time.thread_time() < start + 0.3:
        sum(range(20000))  # @work


comm = MPI.COMM_WORLD
comm.Barrier()
if comm.rank == 0:
    comm.Send(bytearray(1), 1)
    comm.Recv(bytearray(1), 1)  # @recv
else:
    comm.Recv(bytearray(1), 0)  # @last
    work()
    os.kill(os.getpid(), signal.SIGKILL)
