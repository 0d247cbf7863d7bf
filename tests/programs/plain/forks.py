"""Forks before any use of MPI. Only the child starts it."""

import os
import sys

sum(range(2_000_000))
child = os.fork()
if child == 0:
    from mpi4py import MPI
    sum(range(5_000_000))
    MPI.COMM_WORLD.Barrier()
else:
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
