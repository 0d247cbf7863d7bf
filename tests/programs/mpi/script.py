"""On 2 ranks: 5 buffers of 100 bytes and 3 pickled objects go from rank 0 to rank 1."""

from mpi4py import MPI

world = MPI.COMM_WORLD
payload = list(range(50))
for _ in range(5):
    if world.rank == 0:
        world.Send(bytearray(100), dest=1)
    else:
        world.Recv(bytearray(1000), source=0)
for _ in range(3):
    if world.rank == 0:
        world.ssend(payload, dest=1)
    else:
        assert world.recv(source=0) == payload
world.Allreduce(MPI.IN_PLACE, [bytearray(16), MPI.INT])
if world.rank == 0:
    print(len(MPI.pickle.dumps(payload)))
