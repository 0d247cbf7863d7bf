"""MPI and file I/O from known lines, on two ranks."""

import logging
import threading

import numpy as np
from mpi4py import MPI  # @init
from mpi4py.util import pkl5

comm = MPI.COMM_WORLD
rank, other = comm.rank, 1 - comm.rank
data = np.zeros(10)


def exchange():
    request = comm.Irecv(np.empty(10), other)  # @irecv
    comm.Send(data, other)  # @first_send
    request.Wait()  # @wait
    comm.Send(data[:1], other)  # @second_send
    comm.Recv(np.empty(1), other)  # @recv


def in_thread():
    for _ in range(7):
        comm.Barrier()  # @thread_barrier
    open(f"thread{rank}", "w").close()  # @thread_open


for _ in range(3000):
    exchange()
layered = pkl5.Intracomm(comm)
for _ in range(5):
    if rank == 0:
        comm.send({"a": 1}, 1)  # @pickled_send
        layered.send({"a": 1}, 1)  # @layered_send
    else:
        comm.recv()  # @pickled_recv
        layered.recv()  # @layered_recv
# Each of these is freed before the next takes its memory.
for number in range(40):
    exec(compile("\n" * (number % 4) + "for _ in range(number + 1): comm.Get_size()",
                 f"<made {number // 4}>", "exec"))
copy = comm.Dup()  # @dup
copy.Barrier()
thread = threading.Thread(target=in_thread)
thread.start()
thread.join()

with open(f"text{rank}", "w") as file:  # @open
    for _ in range(4):
        print("a line", file=file, flush=True)  # @print
    file.write("x" * 1000000)  # @write
np.save(f"array{rank}", np.zeros(100000))  # @save
logging.basicConfig(filename=f"log{rank}")
logging.error("a message")  # @log
__import__("email.mime.text")  # @import
