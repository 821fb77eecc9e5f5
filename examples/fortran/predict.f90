! Prints a line for each target of a model: its mean, its variance, and the gradient of its mean.
!   predict MODEL INPUT...
program predict
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use shardgp
  implicit none
  type(shardgp_model) :: model
  real(real64), allocatable :: x(:, :), of_mean(:, :), of_variance(:, :)
  real(real64) :: mean(1), variance(1)
  character(1000) :: word, message
  integer :: k, status

  call get_command_argument(1, word)
  call model%load(word, status, message)
  call check()

  allocate (x(command_argument_count() - 1, 1))
  allocate (of_mean(model%input_count(), 1), of_variance(model%input_count(), 1))
  do k = 1, size(x, 1)
    call get_command_argument(1 + k, word)
    read (word, *) x(k, 1)
  end do
  do k = 1, model%target_count()
    call model%predict(x, mean, variance, status, target=k, message=message)
    call check()
    call model%gradients(x, of_mean, of_variance, status, target=k, message=message)
    call check()
    call model%get_target_name(k, word)
    print '(a, *(1x, es24.16e3))', trim(word), mean, variance, of_mean
  end do
  call model%free()

contains

  subroutine check()
    if (status == shardgp_ok) return
    write (error_unit, '(a)') trim(message)
    stop 1
  end subroutine

end program
