! Arrays of known sizes, before and after MPI starts.
module fields
  implicit none
  real(8) :: table(250000)
  real(8), allocatable :: early(:), grid(:, :)
end module

program arrays
  use mpi
  use fields
  use iso_c_binding, only: c_ptr
  implicit none
  integer :: rank, error
  type(c_ptr) :: window
  allocate (early(500000)) ! @early
  early = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  allocate (grid(1000, 1000 * (rank + 1))) ! @grid
  grid = rank
  table = early(1)
  call MPI_Alloc_mem(3000000_MPI_ADDRESS_KIND, MPI_INFO_NULL, window, error) ! @alloc_mem
  call MPI_Bcast(grid, 1, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  deallocate (grid)
  call MPI_Finalize(error)
end program
