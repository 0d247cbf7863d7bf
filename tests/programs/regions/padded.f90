! Names as Fortran has them: padded with blanks, and with no terminator.
program padded
    use mpiprof
    implicit none
    character(len=40) :: name = "solve"
    integer :: step

    do step = 1, 3
        call mpiprof_region_begin(name)
        call mpiprof_region_begin(name(1:3))
        call mpiprof_region_end("sol")
        call mpiprof_region_end("solve")
    end do
    print *, mpiprof_region_calls(name), mpiprof_region_seconds(name), &
        mpiprof_region_counter(name, "cycles")
end program
