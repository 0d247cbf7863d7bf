! Makes the calls that mpi_f08 makes for large counts in MPICH 4.2 and later. It declares them
! itself, as a compiled module serves only the compiler that made it.
program large_count
    implicit none
    include "mpif.h"
    interface
        subroutine MPI_Bcast_c_f08ts(buffer, count, datatype, root, comm, error)
            type(*), dimension(..) :: buffer
            integer(8) :: count
            integer :: datatype, root, comm, error
        end subroutine
    end interface
    integer :: values(10) = 0, error
    integer(8) :: bytes

    call MPI_Init(error)
    call MPI_Type_size_c_f08(MPI_INTEGER, bytes, error) ! @Type_size
    call MPI_Bcast_c_f08ts(values, 10_8, MPI_INTEGER, 0, MPI_COMM_WORLD, error) ! @Bcast
    call MPI_Finalize(error)
end program
