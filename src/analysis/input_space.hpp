#pragma once

#include "core/errors.hpp"
#include "core/random.hpp"
#include "model/saved_model.hpp"

namespace shardgp {

/// How one input varies. Dates are in days.
struct InputDistribution {
  enum class Kind { uniform, normal, lognormal };

  Kind kind = Kind::uniform;
  double a = 0;  ///< the lower end, or the mean (for `lognormal`, of the logarithm)
  double b = 0;  ///< the upper end, or the standard deviation
  /// For a category: the positions of the levels that it takes, which are equally likely.
  std::vector<Index> levels = {};
  bool is_given = false;  ///< whether the user chose it

  [[nodiscard]] bool is_fixed() const {
    return levels.empty() ? b == (kind == Kind::uniform ? a : 0) : levels.size() == 1;
  }
  /// Returns the quantile at `u` or, for a category, the position of a level.
  [[nodiscard]] double at(double u) const;
};

/// Independent distributions of some inputs. They map the unit cube, which has an axis for each
/// input, to rows of features.
class InputSpace {
 public:
  /// Makes a space without inputs, to which `add` adds some.
  InputSpace() = default;
  /// Makes each input of the model uniform over its training range, or over its levels.
  explicit InputSpace(const SavedModel& model);

  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  [[nodiscard]] const InputDistribution& operator[](Index k) const { return distributions_[k]; }
  [[nodiscard]] Index size() const { return std::ssize(inputs_); }
  [[nodiscard]] Index features() const { return inputs_.back().first + inputs_.back().width(); }
  [[nodiscard]] bool has_model() const { return training_.has_value(); }

  // The messages of the next four functions start with `place`.

  /// Adds an input to a space that has no model, unless it has one of that name.
  void add(const std::string& place, Input input);
  /// Returns the position of the input `name`, and refuses any other name.
  [[nodiscard]] Index find(const std::string& place, const std::string& name) const;
  /// Gives a numeric input the `distribution` uniform, normal, lognormal or fixed. Warns if much of
  /// it lies outside the training range.
  void set(const std::string& place, Index input, const std::string& distribution, double a,
           double b, const Notify& warn);
  /// Limits a category to some of its `levels`, unless there are none.
  void set_levels(const std::string& place, Index input, const Names& levels);

  /// Returns the rows at some points of the unit cube (inputs × count), numbered from `first` on.
  [[nodiscard]] Chunk rows_at(const ConstView& points, Index first = 0) const;
  /// Returns the point of the cube that is nearest to row i. Every input must be uniform.
  [[nodiscard]] Vector point_of(const Chunk& rows, Index i) const;
  /// Returns whether row i is within the bounds. Every input must be uniform.
  [[nodiscard]] bool contains(const Chunk& rows, Index i) const;
  /// Returns a phrase such as "normal with mean 3 and sd 0.1".
  [[nodiscard]] std::string text(Index input) const;

 private:
  void warn_of_reach(Index input, const Notify& warn) const;
  [[nodiscard]] double value_at(const Chunk& rows, Index i, Index input) const;

  std::vector<Input> inputs_;
  std::vector<InputDistribution> distributions_;
  std::optional<Features> training_;
};

/// Returns the `distribution` in lower case, and refuses a name that `InputSpace::set` lacks.
std::string known_distribution(const std::string& place, const std::string& distribution);

/// Returns the inputs' values (inputs × count) in some rows of features: the reverse of
/// `Input::encode`. A missing value is NaN.
Matrix input_values(const std::vector<Input>& inputs, const Chunk& rows);

/// Returns the points (axes × count) with these `numbers` in a Sobol sequence. Each `block` has a
/// random digital shift of its own, so the blocks give independent estimates of an integral.
Matrix sobol_points(Index axes, RowRange numbers, const KeyedRandom& random, Index block);

/// Refuses a space with too many inputs for the Sobol sequences of `command`.
void require_few_inputs(const InputSpace& space, const char* command);

}  // namespace shardgp
