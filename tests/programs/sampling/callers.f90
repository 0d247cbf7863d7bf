! Wrappers of MPI and of a WRITE statement, under frames that a Fortran compiler makes.
module wrappers
  use mpi
contains
  subroutine total(x)
    real(8) :: x
    integer :: error
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error) ! @reduce
    if (error /= 0) stop
    write (10, *) x
    flush (10) ! @flush
    x = 1
  end subroutine

  subroutine solve(n)
    integer :: n, i
    real(8) :: automatic(n)
    automatic = 1
    do i = 1, n
      call total(automatic(i))
    end do
    if (sum(automatic) < 0) stop
  end subroutine
end module

program callers
  use wrappers
  integer :: error
  call MPI_Init(error)
  open (10, file='data')
  call solve(20000)
  call MPI_Finalize(error)
end program
