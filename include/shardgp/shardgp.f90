! Predicting from a trained model in Fortran 2008. Compile this file with your program, and link
! libshardgp. It needs no MPI.
!
! Every subroutine that can fail sets `status` to 0 or to one of the codes below, and never stops
! the program. If `message` is given, it then holds the cause. Any number of threads may predict from
! one model at once. Inputs, targets and classes are counted from 1.
!
! x has one column for each point, with the model's inputs in order. A category is given by the
! result of `level_value`, and a date in seconds since 1970-01-01 00:00 UTC. The offset may follow,
! and after it the known noise, if the model was trained with them.
module shardgp
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: shardgp_ok = 0, shardgp_bad_argument = 64, shardgp_bad_data = 65, &
                                shardgp_no_file = 66, shardgp_failed = 70

  !> A trained model. A copy refers to the same model, so free only one of them.
  type, public :: shardgp_model
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: load, free
    procedure :: input_count, target_count, class_count
    procedure :: get_input_name, get_target_name, get_class_name, level_value
    procedure :: predict, predict_latent, gradients, probabilities
  end type

  abstract interface
    integer(c_int) function c_count(model) bind(c)
      import
      type(c_ptr), value :: model
    end function
    type(c_ptr) function c_name(model, column) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int), value :: column
    end function
    type(c_ptr) function c_label(model, column, position) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int), value :: column, position
    end function
    integer(c_int) function c_pair(model, which, rows, columns, x, first, second) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int), value :: which, columns
      integer(c_int64_t), value :: rows
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(out) :: first(*), second(*)
    end function
  end interface

  procedure(c_count), bind(c, name='shardgp_input_count') :: c_input_count
  procedure(c_count), bind(c, name='shardgp_target_count') :: c_target_count
  procedure(c_name), bind(c, name='shardgp_input_name') :: c_input_name
  procedure(c_name), bind(c, name='shardgp_target_name') :: c_target_name
  procedure(c_label), bind(c, name='shardgp_level_name') :: c_level_name
  procedure(c_label), bind(c, name='shardgp_class_name') :: c_class_name
  procedure(c_pair), bind(c, name='shardgp_predict') :: c_predict
  procedure(c_pair), bind(c, name='shardgp_predict_latent') :: c_predict_latent
  procedure(c_pair), bind(c, name='shardgp_gradients') :: c_gradients

  interface
    integer(c_int) function c_load(path, model) bind(c, name='shardgp_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: model
    end function
    subroutine c_free(model) bind(c, name='shardgp_free')
      import
      type(c_ptr), value :: model
    end subroutine
    integer(c_int) function c_class_count(model, which) bind(c, name='shardgp_class_count')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: which
    end function
    integer(c_int) function c_probabilities(model, which, rows, columns, x, p) &
      bind(c, name='shardgp_probabilities')
      import
      type(c_ptr), value :: model
      integer(c_int), value :: which, columns
      integer(c_int64_t), value :: rows
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(out) :: p(*)
    end function
    type(c_ptr) function c_last_error() bind(c, name='shardgp_last_error')
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  !> Loads a run's folder, a model file or a checkpoint, in place of any earlier model.
  subroutine load(self, path, status, message)
    class(shardgp_model), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out) :: status
    character(*), intent(out), optional :: message
    call self%free()
    status = c_load(trim(path)//c_null_char, self%handle)
    call explain(status, message)
  end subroutine

  subroutine free(self)
    class(shardgp_model), intent(inout) :: self
    call c_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function input_count(self)
    class(shardgp_model), intent(in) :: self
    input_count = c_input_count(self%handle)
  end function

  integer function target_count(self)
    class(shardgp_model), intent(in) :: self
    target_count = c_target_count(self%handle)
  end function

  !> Returns the number of classes, which is 0 for a numeric target.
  integer function class_count(self, target)
    class(shardgp_model), intent(in) :: self
    integer, intent(in), optional :: target
    class_count = c_class_count(self%handle, from_zero(target))
  end function

  !> The next three give blanks for anything that does not exist.
  subroutine get_input_name(self, input, name)
    class(shardgp_model), intent(in) :: self
    integer, intent(in) :: input
    character(*), intent(out) :: name
    call copy_text(c_input_name(self%handle, from_zero(input)), name)
  end subroutine

  subroutine get_target_name(self, target, name)
    class(shardgp_model), intent(in) :: self
    integer, intent(in) :: target
    character(*), intent(out) :: name
    call copy_text(c_target_name(self%handle, from_zero(target)), name)
  end subroutine

  subroutine get_class_name(self, position, name, target)
    class(shardgp_model), intent(in) :: self
    integer, intent(in) :: position
    character(*), intent(out) :: name
    integer, intent(in), optional :: target
    call copy_text(c_class_name(self%handle, from_zero(target), from_zero(position)), name)
  end subroutine

  !> Returns the number that stands for a level of a category in x. For a level that the input lacks
  !> it is -1, which a prediction refuses.
  real(c_double) function level_value(self, input, level)
    class(shardgp_model), intent(in) :: self
    integer, intent(in) :: input
    character(*), intent(in) :: level
    character(len(level)) :: name
    type(c_ptr) :: text
    integer(c_int) :: position
    level_value = -1
    do position = 0, huge(position) - 1_c_int
      text = c_level_name(self%handle, from_zero(input), position)
      if (.not. c_associated(text)) return
      if (c_length(text) /= len_trim(level)) cycle
      call copy_text(text, name)
      if (name == level) exit
    end do
    level_value = position
  end function

  !> Gives the mean and the variance of a new observation, noise included, at each point.
  subroutine predict(self, x, mean, variance, status, target, message)
    class(shardgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    real(c_double), intent(out) :: mean(:), variance(:)
    integer, intent(out) :: status
    integer, intent(in), optional :: target
    character(*), intent(out), optional :: message
    call predict_with(c_predict, self, x, mean, variance, status, target, message)
  end subroutine

  !> Gives those of the latent function: without noise, and before any link or transform.
  subroutine predict_latent(self, x, mean, variance, status, target, message)
    class(shardgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    real(c_double), intent(out) :: mean(:), variance(:)
    integer, intent(out) :: status
    integer, intent(in), optional :: target
    character(*), intent(out), optional :: message
    call predict_with(c_predict_latent, self, x, mean, variance, status, target, message)
  end subroutine

  !> Gives the derivatives of what `predict` gives, as inputs by points.
  subroutine gradients(self, x, of_mean, of_variance, status, target, message)
    class(shardgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    real(c_double), intent(out) :: of_mean(:, :), of_variance(:, :)
    integer, intent(out) :: status
    integer, intent(in), optional :: target
    character(*), intent(out), optional :: message
    integer :: wanted(2)
    wanted = [self%input_count(), size(x, 2)]
    call check(self, target, all(shape(of_mean) == wanted) .and. all(shape(of_variance) == wanted), &
               status, message)
    if (status /= shardgp_ok) return
    status = c_gradients(self%handle, from_zero(target), size(x, 2, c_int64_t), size(x, 1, c_int), &
                         x, of_mean, of_variance)
    call explain(status, message)
  end subroutine

  !> For a classifier: gives the probabilities, as classes by points.
  subroutine probabilities(self, x, p, status, target, message)
    class(shardgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    real(c_double), intent(out) :: p(:, :)
    integer, intent(out) :: status
    integer, intent(in), optional :: target
    character(*), intent(out), optional :: message
    integer :: classes
    classes = self%class_count(target)
    call check(self, target, classes == 0 .or. all(shape(p) == [classes, size(x, 2)]), status, message)
    if (status /= shardgp_ok) return
    status = c_probabilities(self%handle, from_zero(target), size(x, 2, c_int64_t), &
                             size(x, 1, c_int), x, p)
    call explain(status, message)
  end subroutine

  subroutine predict_with(c_function, self, x, mean, variance, status, target, message)
    procedure(c_pair) :: c_function
    class(shardgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    real(c_double), intent(out) :: mean(:), variance(:)
    integer, intent(out) :: status
    integer, intent(in), optional :: target
    character(*), intent(out), optional :: message
    call check(self, target, size(mean) == size(x, 2) .and. size(variance) == size(x, 2), status, message)
    if (status /= shardgp_ok) return
    status = c_function(self%handle, from_zero(target), size(x, 2, c_int64_t), size(x, 1, c_int), &
                        x, mean, variance)
    call explain(status, message)
  end subroutine

  ! Refuses what the C functions cannot see, or would describe with numbers counted from 0.
  subroutine check(self, target, results_fit, status, message)
    class(shardgp_model), intent(in) :: self
    integer, intent(in), optional :: target
    logical, intent(in) :: results_fit
    integer, intent(out) :: status
    character(*), intent(out), optional :: message
    integer :: targets
    targets = self%target_count()
    status = shardgp_bad_argument
    if (targets == 0) then
      if (present(message)) message = 'the model has not been loaded'
    else if (from_zero(target) < 0 .or. from_zero(target) >= targets) then
      if (present(message)) message = 'the target must be a number from 1 to target_count()'
    else if (.not. results_fit) then
      if (present(message)) message = 'an array of results has the wrong shape; x has one column for each point'
    else
      status = shardgp_ok
    end if
  end subroutine

  subroutine explain(status, message)
    integer, intent(in) :: status
    character(*), intent(out), optional :: message
    if (.not. present(message)) return
    message = ''
    if (status /= shardgp_ok) call copy_text(c_last_error(), message)
    if (index(message, 'x(') == 1) message = trim(message)//' (that is point and input, counted from 0)'
  end subroutine

  ! Without a position, it returns that of the first.
  pure integer(c_int) function from_zero(position)
    integer, intent(in), optional :: position
    from_zero = 0
    if (present(position)) from_zero = int(position - 1, c_int)
  end function

  subroutine copy_text(from, text)
    type(c_ptr), intent(in) :: from
    character(*), intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    text = ''
    if (.not. c_associated(from)) return
    call c_f_pointer(from, letters, [c_length(from)])
    do i = 1, min(len(text), size(letters))
      text(i:i) = letters(i)
    end do
  end subroutine

end module
