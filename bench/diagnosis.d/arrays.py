"""arrays.py MODE: steps of numpy on each rank, with the extra work that MODE names."""

import sys

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

Array = NDArray[np.float64]

STEPS = 60
CELLS = 150000
WORLD = MPI.COMM_WORLD


def smooth(cells: Array) -> None:
    for _ in range(20):
        np.sin(cells, out=cells)


def apply_boundary(cells: Array) -> float:
    total = 0.0
    for index in range(len(cells)):
        total += cells[index] * cells[index]
    return total


def solve(matrix: Array) -> None:
    np.linalg.solve(matrix, matrix @ matrix)


def save_text(cells: Array) -> None:
    np.savetxt("cells.txt", cells[:10000])


def main(mode: str) -> None:
    cells = np.random.rand(CELLS)
    matrix = np.random.rand(400, 400) + 400 * np.eye(400)
    computed_s = 0.0
    for _ in range(STEPS):
        computed_s -= MPI.Wtime()
        if mode == "solve":
            solve(matrix)
        else:
            smooth(cells)
        if mode == "loop" and WORLD.rank == 1:
            apply_boundary(cells)
        if mode == "shared-loop":
            apply_boundary(cells[:CELLS // WORLD.size])
        computed_s += MPI.Wtime()
        if mode == "text" and WORLD.rank == 0:
            save_text(cells)
        WORLD.Allreduce(MPI.IN_PLACE, np.zeros(1))
    print(f"computed {computed_s:f} s")


main(sys.argv[1])
