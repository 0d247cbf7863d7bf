"""tables.py MODE: steps of numpy on each rank, with the habit that MODE names."""

import importlib
import sys
from typing import List

import numpy as np
from numpy.typing import NDArray

STEPS = 60
TABLES = 100


def build_table() -> None:
    for _ in range(35):
        np.sort(np.random.rand(300000))


def load_tables() -> None:
    for table in range(TABLES):
        np.load(f"tables/{table}.npy")


def keep_history(history: List[NDArray[np.float64]]) -> None:
    history.append(np.ones(1000000))


def main(mode: str) -> None:
    if mode == "table":
        build_table()
    mpi = importlib.import_module("mpi4py.MPI")  # This calls MPI_Init.
    cells = np.random.rand(150000)
    history: List[NDArray[np.float64]] = []
    computed_s = 0.0
    for _ in range(STEPS * 2 if mode in ("keep", "drop") else STEPS):
        computed_s -= mpi.Wtime()
        for _ in range(20):
            np.sin(cells, out=cells)
        computed_s += mpi.Wtime()
        if mode == "load":
            load_tables()
        if mode == "drop":
            history.clear()
        if mode in ("keep", "drop"):
            keep_history(history)
        mpi.COMM_WORLD.Allreduce(mpi.IN_PLACE, np.zeros(1))
    print(f"computed {computed_s:f} s")


main(sys.argv[1])
