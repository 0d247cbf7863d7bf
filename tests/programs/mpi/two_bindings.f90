! Calls the same functions through two bindings. MPI_Info_get has the most hidden string lengths.
subroutine through_old_binding(handle)
  use mpi
  implicit none
  integer :: handle, total, e
  character(8) :: found
  logical :: is_set
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e) ! @old
  call MPI_Info_get(handle, "colour", len(found), found, is_set, e)
  if (total /= 2 .or. .not. is_set .or. found /= "green") error stop "an argument was lost"
end subroutine

program two_bindings
  use mpi_f08
  implicit none
  type(MPI_Info) :: info
  integer :: round, total
  character(8) :: found
  logical :: is_set
  call MPI_Init()
  call MPI_Info_create(info)
  call MPI_Info_set(info, "colour", "green")
  do round = 1, 5
    call through_old_binding(info%MPI_VAL)
    call MPI_Allreduce(2, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD) ! @new
    call MPI_Info_get(info, "colour", len(found), found, is_set)
    if (total /= 4 .or. .not. is_set .or. found /= "green") error stop "an argument was lost"
  end do
  call MPI_Info_free(info)
  call MPI_Finalize()
end program
