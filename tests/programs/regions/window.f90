! Has three barriers and one exchange inside the profile, and more outside it.
program window
    use mpi
    use mpiprof
    implicit none
    integer :: error, request, sent = 1, received

    call MPI_Init(error)
    call barriers(5)
    call mpiprof_reset()
    call barriers(1)
    call MPI_Irecv(received, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, error)
    call MPI_Pcontrol(0)
    call MPI_Send(sent, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call barriers(7)
    call MPI_Pcontrol(1)
    call barriers(2)
    call mpiprof_stop()
    call barriers(11)
    call MPI_Finalize(error)
contains
    subroutine barriers(count)
        integer, intent(in) :: count
        integer :: step
        do step = 1, count
            call MPI_Barrier(MPI_COMM_WORLD, error)
        end do
    end subroutine
end program
