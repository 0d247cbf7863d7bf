! Four planted flaws, for three threads: the twin of flaws.c.
program flaws
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: real64
  use omp_lib
  implicit none
  integer, parameter :: threads = 3
  character(32) :: which
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface

  call get_command_argument(1, which)
  if (which == 'uneven_loop') call uneven_loop()
  if (which == 'serial_part') call serial_part()
  if (which == 'contended_critical') call contended_critical()
  if (which == 'fine_tasks') call fine_tasks()
  if (which == 'locks') call locks()

contains

  real(real64) function sleep_ms(ms)
    integer, intent(in) :: ms
    sleep_ms = omp_get_wtime()
    if (usleep(1000 * ms) /= 0) error stop
    sleep_ms = omp_get_wtime() - sleep_ms
  end function

  subroutine show(name, seconds)
    character(*), intent(in) :: name
    real(real64), intent(in) :: seconds
    print '(a, f16.9)', name, seconds
  end subroutine

  subroutine uneven_loop()
    real(real64) :: work(threads), done(threads)
    integer :: i
    !$omp parallel do num_threads(threads) schedule(static) ! @uneven_loop
    do i = 1, threads
      work(i) = sleep_ms(100 * i - 60)
      done(i) = omp_get_wtime()
    end do
    done = omp_get_wtime() - done
    call show('work', sum(work))
    call show('wait', sum(done))
  end subroutine

  subroutine serial_part()
    real(real64) :: start, inside, serial, slept
    integer :: step
    inside = 0
    serial = 0
    do step = 1, 2
      start = omp_get_wtime()
      !$omp parallel num_threads(threads) private(slept) ! @short_region
      slept = sleep_ms(40)
      !$omp end parallel
      inside = inside + omp_get_wtime() - start
      serial = serial + sleep_ms(200)
    end do
    call show('inside', inside)
    call show('serial', serial)
  end subroutine

  subroutine contended_critical()
    real(real64) :: start, waited, held
    integer :: step
    waited = 0
    held = 0
    !$omp parallel num_threads(threads) private(start, step) ! @contended_region
    do step = 1, 2
      start = omp_get_wtime()
      !$omp critical ! @contended_critical
      waited = waited + omp_get_wtime() - start
      held = held + sleep_ms(40)
      !$omp end critical
    end do
    !$omp end parallel
    call show('wait', waited)
    call show('held', held)
  end subroutine

  subroutine fine_tasks()
    real(real64) :: start, finish, run(0:threads - 1)
    integer :: i
    run = 0
    !$omp parallel num_threads(threads)
    !$omp single
    do i = 1, 10000
      !$omp task private(start, finish) ! @fine_task
      start = omp_get_wtime()
      finish = start
      do while (finish < start + 20d-6)
        finish = omp_get_wtime()
      end do
      run(omp_get_thread_num()) = run(omp_get_thread_num()) + finish - start
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
    call show('run', sum(run))
  end subroutine

  subroutine locks()
    integer(omp_lock_kind) :: plain
    integer(omp_nest_lock_kind) :: nestable
    real(real64) :: held
    held = 0
    call omp_init_lock(plain)
    call omp_init_nest_lock(nestable)
    !$omp parallel num_threads(threads)
    call omp_set_lock(plain) ! @plain_lock
    held = held + sleep_ms(40)
    call omp_unset_lock(plain)
    call omp_set_nest_lock(nestable) ! @nestable_lock
    call omp_unset_nest_lock(nestable)
    !$omp end parallel
    call show('held', held)
  end subroutine

end program
