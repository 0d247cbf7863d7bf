! IPM's regions, with and without the null that IPM asks for.
program pcontrol
  implicit none
  include 'mpif.h'
  character(len=40) :: padded = 'halo'
  integer :: error, step
  call MPI_Init(error)
  call MPI_Pcontrol(1, 'solve'//char(0))
  do step = 1, 3
    call MPI_Pcontrol(1, padded)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Pcontrol(-1, 'halo')
  end do
  call MPI_Pcontrol(-1, 'solve'//char(0))
  call pause_for_a_barrier()
  call MPI_Finalize(error)
end program

subroutine pause_for_a_barrier()
  use mpi
  implicit none
  integer :: error
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Pcontrol(1)
end subroutine
