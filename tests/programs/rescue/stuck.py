"""Three ranks that never end: inside MPI, in a loop, and asleep."""

import time

from mpi4py import MPI


def receive(source: int) -> None:
    MPI.COMM_WORLD.recv(source=source)  # @receive


def halo() -> None:
    receive(1)  # @halo


def spin() -> None:
    count = 0
    while True:
        count = (count + 1) % 7


def nap() -> None:
    time.sleep(100)  # @nap


(halo, spin, nap)[MPI.COMM_WORLD.Get_rank()]()
