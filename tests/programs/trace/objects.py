"""Passes objects, which mpi4py receives by matched probes."""

from mpi4py import MPI

comm = MPI.COMM_WORLD.Split(0, -MPI.COMM_WORLD.rank)
if MPI.COMM_WORLD.rank == 0:
    comm.send({"a": 1}, dest=0, tag=5)  # @send
    comm.irecv(source=MPI.ANY_SOURCE).wait()
else:
    comm.recv()
    comm.isend([2], dest=1, tag=6).wait()
