! Both ranks receive first, through one routine that each reaches in its own way.
module exchange
   use mpi
   implicit none
   integer, volatile :: calls = 0
contains
   subroutine receive_from(rank)
      integer, intent(in) :: rank
      integer :: number, error
      call MPI_Recv(number, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! @receive
      calls = calls + 1
   end subroutine

   subroutine halo()
      call receive_from(1) ! @halo
      calls = calls + 2
   end subroutine

   subroutine migrate()
      call receive_from(0) ! @migrate
      calls = calls + 3
   end subroutine
end module

program stuck
   use exchange
   implicit none
   integer :: rank, error
   call MPI_Init(error)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
   if (rank == 0) call halo()
   if (rank == 1) call migrate()
   call MPI_Finalize(error)
end program
