! The cases of mpi_call_cost.c through Fortran's bindings, with the same output less the clock's
! line. The bare side calls the PMPI bindings, whose own calls of C still pass the profiler's stubs.
module cases
  use mpi
  implicit none
  integer, parameter :: batches = 201, calls = 2000
  integer :: rank, error, pending, token, sent = 0
contains
#define EITHER(name, arguments) if (wrapped) then; call MPI_/**/name arguments; else; call PMPI_/**/name arguments; endif
  subroutine query(wrapped)
    logical :: wrapped
    integer :: answer
    EITHER(Comm_rank, (MPI_COMM_WORLD, answer, error))
  end subroutine

  subroutine poll(wrapped)
    logical :: wrapped, done
    EITHER(Test, (pending, done, MPI_STATUS_IGNORE, error))
  end subroutine

  subroutine collective(wrapped)
    logical :: wrapped
    integer :: total
    EITHER(Allreduce, (sent, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_SELF, error))
  end subroutine

  subroutine halo(wrapped)
    logical :: wrapped
    integer :: requests(2)
    EITHER(Irecv, (token, 1, MPI_INTEGER, rank, 1, MPI_COMM_WORLD, requests(1), error))
    EITHER(Isend, (sent, 1, MPI_INTEGER, rank, 1, MPI_COMM_WORLD, requests(2), error))
    EITHER(Waitall, (2, requests, MPI_STATUSES_IGNORE, error))
  end subroutine

  subroutine pingpong(wrapped)
    logical :: wrapped
    integer :: turn
    do turn = 0, 1
      if (turn == rank) then
        EITHER(Send, (sent, 1, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, error))
      else
        EITHER(Recv, (token, 1, MPI_INTEGER, 1 - rank, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error))
      end if
    end do
  end subroutine

  real(8) function batch_ns(step, wrapped)
    procedure(query) :: step
    logical :: wrapped
    integer :: n
    real(8) :: start
    call MPI_Barrier(MPI_COMM_WORLD, error)
    do n = 1, calls
      call step(wrapped)
    end do
    start = MPI_Wtime()
    do n = 1, calls
      call step(wrapped)
    end do
    batch_ns = (MPI_Wtime() - start) * 1d9 / calls
  end function

  real(8) function median(values)
    real(8) :: values(batches)
    integer :: n
    median = minval(values, [(count(values <= values(n)) > batches / 2, n = 1, batches)])
  end function

  subroutine compare(name, step, calls_in_step)
    character(*) :: name
    procedure(query) :: step
    integer :: calls_in_step, n
    real(8) :: bare(batches), profiled(batches)
    do n = 1, batches
      bare(n) = batch_ns(step, .false.) / calls_in_step
      profiled(n) = batch_ns(step, .true.) / calls_in_step
    end do
    if (rank == 0) print '(a, 3f10.2)', name, median(bare), median(profiled), median(profiled - bare)
  end subroutine
end module

program mpi_call_cost
  use cases
  implicit none

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Irecv(token, 1, MPI_INTEGER, rank, 99, MPI_COMM_WORLD, pending, error)
  call compare('query', query, 1)
  call compare('poll', poll, 1)
  call MPI_Send(sent, 1, MPI_INTEGER, rank, 99, MPI_COMM_WORLD, error)
  call MPI_Wait(pending, MPI_STATUS_IGNORE, error)
  call compare('collective', collective, 1)
  call compare('halo', halo, 3)
  call compare('pingpong', pingpong, 2)
  call MPI_Finalize(error)
end program
