! Checks what examples/fortran leaves out, on a classifier of a number and a metal. It prints the
! probability of the second class at a = 5 for steel.
program fortran_module
  use, intrinsic :: iso_fortran_env, only: real64
  use shardgp
  implicit none
  type(shardgp_model) :: model
  real(real64) :: x(2, 3), p(2, 3), mean(3), variance(3)
  character(80) :: text
  integer :: status

  x = 1
  call model%predict(x, mean, variance, status, message=text)
  if (status /= shardgp_bad_argument .or. index(text, 'not been loaded') == 0) error stop 1
  call model%load('absent', status)
  if (status /= shardgp_no_file) error stop 2
  call model%load('classes  ', status)
  call model%get_class_name(2, text)
  if (status /= shardgp_ok .or. text /= 'yes' .or. model%class_count() /= 2) error stop 3
  call model%get_input_name(2, text)
  if (text /= 'metal') error stop 4
  call model%probabilities(x, p(:, 1:2), status)
  if (status /= shardgp_bad_argument) error stop 5
  call model%predict_latent(x, mean, variance, status, target=2)
  if (status /= shardgp_bad_argument) error stop 6
  x(:, 2) = [5.0_real64, model%level_value(2, 'gold')]
  call model%probabilities(x, p, status)
  if (status /= shardgp_bad_data) error stop 7
  x(:, 3) = [5.0_real64, model%level_value(2, 'steel')]
  call model%probabilities(x(:, 1:3:2), p(:, 1:3:2), status)
  if (status /= shardgp_ok) error stop 8
  print '(es24.16)', p(2, 3)
  call model%free()
end program
