! The same program as bindings.c, on 2 ranks. Define USE_MPI_F08 or USE_MPI, or neither for mpif.h.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
program bindings
#if defined USE_MPI_F08
  use mpi_f08
#elif defined USE_MPI
  use mpi
#endif
  implicit none
#if !defined USE_MPI_F08 && !defined USE_MPI
  include 'mpif.h'
#endif
  integer :: rank, peer, keyval, round, e
  integer, asynchronous :: values(10), in(20)
  integer :: counts(2) = [1, 1], at(2) = [0, 4]
  integer(MPI_ADDRESS_KIND) :: zero = 0
  HANDLE(MPI_Datatype) :: types(2)
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Comm) :: comm

  call MPI_Init(e) ! @Init
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e) ! @Comm_rank
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, e) ! @Comm_dup
  call MPI_Comm_set_name(comm, "solver", e) ! @Comm_set_name
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, keyval, zero, e) ! @Comm_create_keyval
  call MPI_Comm_set_attr(comm, keyval, zero, e) ! @Comm_set_attr
  peer = 1 - rank
  values = rank + 1
  types = MPI_INTEGER
  do round = 1, 3
    call MPI_Irecv(in, 20, MPI_INTEGER, peer, 0, comm, requests(1), e) ! @Irecv
    call MPI_Isend(values, 10, MPI_INTEGER, peer, 0, comm, requests(2), e) ! @Isend
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e) ! @Waitall
  end do
  call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE, e)
  if (in(10) /= peer + 1) error stop "wrong message"
  call MPI_Sendrecv(values, 2, MPI_INTEGER, peer, 0, in, 20, MPI_INTEGER, peer, 0, comm, MPI_STATUS_IGNORE, e) ! @Sendrecv
  call MPI_Allreduce(MPI_IN_PLACE, values, 10, MPI_INTEGER, MPI_SUM, comm, e) ! @Allreduce
  if (any(values /= 3)) error stop "MPI_IN_PLACE was lost"
  ! With gaps, for which a binding may make a datatype of its own.
  call MPI_Bcast(values(1:10:2), 5, MPI_INTEGER, 0, comm, e) ! @Bcast
  call MPI_Alltoallw(values, counts, at, types, in, counts, at, types, comm, e) ! @Alltoallw
  call MPI_Barrier(comm, e) ! @Barrier
  if (MPI_Wtick() <= 0 .or. MPI_Wtick() > 1) error stop "a real result was lost"
  call MPI_Comm_free(comm, e) ! @Comm_free
  call MPI_Finalize(e) ! @Finalize
end program
