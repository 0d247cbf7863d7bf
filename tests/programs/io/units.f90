! Writes a formatted and an unformatted file, and reads the second back.
program units
  implicit none
  real(8) :: field(20000)
  integer :: step
  field = 1
  open(10, file='data-formatted', status='new')
  do step = 1, 3000
    write(10, '(i8, 3es16.8)') step, field(1:3) ! @formatted
  end do
  close(10)
  open(11, file='data-unformatted', form='unformatted', status='new')
  do step = 1, 5
    write(11) field ! @unformatted
  end do
  rewind(11)
  do step = 1, 5
    read(11) field ! @read
  end do
  close(11)
  print *, sum(field)
end program
