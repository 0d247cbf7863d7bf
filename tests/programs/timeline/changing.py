"""In the last third of the steps, rank 1 also sorts."""

import numpy as np
from mpi4py import MPI

comm = MPI.COMM_WORLD
cells = np.random.rand(200000)
total = np.zeros(1)
for step in range(150):
    smooth = np.sqrt(cells + np.roll(cells, 1))
    for _ in range(2 if comm.rank == 1 and step >= 100 else 0):
        np.sort(cells, kind="stable")  # @sort
    comm.Allreduce(smooth[:1], total)  # @sum
