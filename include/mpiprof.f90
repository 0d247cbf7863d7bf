! mpiprof's user API, for Fortran; mpiprof.h describes it. The module holds only interfaces, so with
! another compiler, compile this file for its .mod and link as usual.
module mpiprof
    implicit none

    interface
        subroutine mpiprof_region_begin(name)
            character(len=*), intent(in) :: name
        end subroutine

        subroutine mpiprof_region_end(name)
            character(len=*), intent(in) :: name
        end subroutine

        function mpiprof_region_seconds(name) result(seconds)
            use, intrinsic :: iso_c_binding, only: c_double
            character(len=*), intent(in) :: name
            real(c_double) :: seconds
        end function

        function mpiprof_region_calls(name) result(calls)
            use, intrinsic :: iso_c_binding, only: c_int64_t
            character(len=*), intent(in) :: name
            integer(c_int64_t) :: calls
        end function

        function mpiprof_region_counter(name, counter) result(total)
            use, intrinsic :: iso_c_binding, only: c_int64_t
            character(len=*), intent(in) :: name, counter
            integer(c_int64_t) :: total
        end function

        subroutine mpiprof_start()
        end subroutine

        subroutine mpiprof_stop()
        end subroutine

        subroutine mpiprof_reset()
        end subroutine

        subroutine mpiprof_dump()
        end subroutine
    end interface
end module
