! An OpenMP worker spends 0.3 s on one line and 0.1 s on another, while the first thread waits.
program split
  use omp_lib
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function clock_gettime(clock, now) bind(c)
      import
      integer(c_int), value :: clock
      integer(c_long) :: now(2)
    end function
  end interface

  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) call work()
  !$omp end parallel
contains
  real(8) function cpu_seconds()
    integer(c_int), parameter :: thread_clock = 3
    integer(c_long) :: now(2)
    if (clock_gettime(thread_clock, now) /= 0) stop 1
    cpu_seconds = now(1) + 1d-9 * now(2)
  end function

  subroutine work()
    integer, volatile :: step
    real(8) :: start
    start = cpu_seconds()
    do while (cpu_seconds() < start + 0.3d0)
      step = 0; do while (step < 500000); step = step + 1; end do ! @three
    end do
    do while (cpu_seconds() < start + 0.4d0)
      step = 0; do while (step < 500000); step = step + 1; end do ! @one
    end do
  end subroutine
end program
