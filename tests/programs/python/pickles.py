"""Broadcasts numbers as objects, or with "buffers" as an array's bytes."""

import sys
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
numbers = array("d", range(200000))
objects = [(number,) for number in numbers]
for step in range(5):
    if sys.argv[1] == "buffers":
        world.Bcast(numbers)
    else:
        world.bcast(objects)  # @objects
    world.allreduce(sum(numbers) + sum(numbers))
