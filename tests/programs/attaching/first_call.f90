! The same calls and output as first_call.c.
module steps
    use, intrinsic :: iso_c_binding
    use mpi
    implicit none
    real(8) :: before_init, after_init, before_finalize, after_finalize
    integer :: rank, entries = 0

    interface
        integer(c_int) function pthread_create(thread, attributes, step, argument) bind(c)
            import
            integer(c_long) :: thread
            type(c_ptr), value :: attributes, argument
            type(c_funptr), value :: step
        end function
        integer(c_int) function pthread_join(thread, outcome) bind(c)
            import
            integer(c_long), value :: thread
            type(c_ptr), value :: outcome
        end function
    end interface
contains
    real(8) function now()
        integer(8) :: ticks, rate
        call system_clock(ticks, rate)
        now = real(ticks, 8) / rate
    end function

    subroutine on_second_thread(step)
        type(c_funptr), value :: step
        integer(c_long) :: thread
        if (pthread_create(thread, c_null_ptr, step, c_null_ptr) /= 0) error stop
        if (pthread_join(thread, c_null_ptr) /= 0) error stop
    end subroutine

    subroutine query() bind(c)
        logical :: started
        integer :: error
        call MPI_Initialized(started, error)
    end subroutine

    subroutine region() bind(c)
        !$omp parallel num_threads(2)
        !$omp critical
        entries = entries + 1
        !$omp end critical
        !$omp end parallel
    end subroutine

    subroutine compute() bind(c)
        real :: start, used
        integer, volatile :: last
        integer :: step
        call cpu_time(start)
        do
            do step = 1, 1000000
                last = step
            end do
            call cpu_time(used)
            if (used - start > 0.04) exit
        end do
    end subroutine

    subroutine begin()
        integer :: level, error
        before_init = now()
        call MPI_Init_thread(MPI_THREAD_MULTIPLE, level, error)
        after_init = now()
    end subroutine

    subroutine solve_and_end()
        integer :: one = 1, total, step, error
        call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
        do step = 1, 7
            call MPI_Barrier(MPI_COMM_WORLD, error)
        end do
        call compute()
        call region()
        do step = 1, 3
            call MPI_Allreduce(one, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        end do
        before_finalize = now()
        call MPI_Finalize(error)
        after_finalize = now()
    end subroutine

    subroutine everything() bind(c)
        call begin()
        call query()
        call region()
        call solve_and_end()
    end subroutine
end module

program first_call
    use steps
    implicit none
    character(20) :: first
    real(8) :: start

    start = now()
    call get_command_argument(1, first)
    select case (first)
    case ("main-mpi")
        call begin()
        call on_second_thread(c_funloc(query))
        call region()
        call solve_and_end()
    case ("main-openmp")
        call region()
        call begin()
        call query()
        call solve_and_end()
    case ("thread-query")
        call on_second_thread(c_funloc(query))
        call begin()
        call region()
        call solve_and_end()
    case ("thread-openmp")
        call on_second_thread(c_funloc(region))
        call begin()
        call query()
        call solve_and_end()
    case ("thread-mpi")
        call on_second_thread(c_funloc(everything))
    end select
    print "(2i3, 3f12.6)", rank, entries, before_finalize - after_init, &
        after_finalize - before_init, now() - start
end program
