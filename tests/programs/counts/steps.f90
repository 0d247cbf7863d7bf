! 3,000 steps, shared among three threads, each with an automatic array of another size.
module stepping
contains
  integer function step(number)
    integer, intent(in) :: number
    integer :: room(number)
    room = 1
    step = weigh(sum(room))
  end function

  integer function weigh(number)
    integer, intent(in) :: number
    weigh = mod(number, 3) ! @weigh
  end function
end module

program steps
  use stepping
  integer :: number, total
  total = 0
  !$omp parallel do reduction(+:total) num_threads(3)
  do number = 1, 3000
    total = total + step(number)
  end do
  print *, "total", total
end program
