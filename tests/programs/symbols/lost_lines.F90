! Calls that gfortran 12 gives no line.
#define SYNCHRONISE(error) call MPI_Barrier(MPI_COMM_WORLD, error)
module steps
  use mpi
  implicit none
contains
  subroutine alone(comm)
    integer :: comm, e
    ! call MPI_Barrier(comm, e)
    print *, "; call MPI_Barrier(comm, e)"
    CALL mpi_& ! in two parts
      &BARRIER(comm, e) ! @alone
    print *, e
  end subroutine

  subroutine bracketed(comm)
    integer :: comm, rank, e
    print *, "before"
    call MPI_Comm_rank(comm, rank, e) ! @first
    print *, rank
    call MPI_Comm_rank(comm, rank, e) ! @second
    print *, rank
  end subroutine

  subroutine ambiguous(comm)
    integer :: comm, ranks, e
    call MPI_Comm_size(comm, ranks, e)
    call MPI_Comm_size(comm, ranks, e)
    print *, ranks
  end subroutine

  ! Both calls carry the line of the loop's last statement.
  subroutine looped(comm, rounds)
    integer :: comm, rounds, round, kind, e
    do round = 1, rounds
      call MPI_Topo_test(comm, kind, e) ! @early
      print *, kind
      call MPI_Topo_test(comm, kind, e) ! @late
    end do
  end subroutine

  subroutine created(comm)
    integer :: comm, copy, e
    call MPI_Comm_dup(comm, copy, e) ! @created
    SYNCHRONISE(e) ! @macro
    call MPI_Bcast(e, 1, MPI_INTEGER, 0, copy, e)
  end subroutine

  subroutine renamed(comm)
    use mpi, only: is_inter => MPI_Comm_test_inter
    integer :: comm, e
    logical :: flag
    call is_inter(MPI_COMM_WORLD, flag, e) ! @renamed
    print *, flag
  end subroutine

  ! The direct call never runs, and must not get the credit for the renamed one.
  subroutine disguised(comm)
    use mpi, only: group_of => MPI_Comm_group
    integer :: comm, group, e
    call group_of(comm, group, e)
    if (e /= 0) then
      call MPI_Comm_group(comm, group, e)
    end if
  end subroutine
end module

program lost_lines
  use steps
  implicit none
  integer :: comm, e
  call MPI_Init(e)
  comm = MPI_COMM_WORLD
  call alone(comm)
  call bracketed(comm)
  call ambiguous(comm)
  call looped(comm, 2 + command_argument_count())
  call created(comm)
  call renamed(comm)
  call disguised(comm)
  call MPI_Finalize(e)
end program
