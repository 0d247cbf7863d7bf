"""Computes before it loads MPI, and runs a helper that says how many state files there are."""

import subprocess
import sys
import time

start_s = time.monotonic()
while time.process_time() < 0.25:
    sum(range(100000))
subprocess.run([sys.executable, "-S", "-c", "import os; print(len(os.listdir('../state')))"],
               check=True)
print(time.monotonic() - start_s)

from mpi4py import MPI  # noqa: E402

MPI.COMM_WORLD.Barrier()
