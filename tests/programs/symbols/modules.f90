! MPI calls in a module procedure, in the main program, and in its parallel region.
module halo
  use mpi
  implicit none
contains
  subroutine exchange()
    integer :: error
    call MPI_Barrier(MPI_COMM_WORLD, error) ! @procedure
  end subroutine
end module

program ocean
  use halo
  implicit none
  integer :: error, provided, value, total
  value = 1
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call exchange()
  call MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error) ! @program
  !$omp parallel num_threads(2)
  !$omp master
  call MPI_Allreduce(value, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! @region
  !$omp end master
  !$omp end parallel
  call MPI_Finalize(error)
end program
