#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// The position of one parameter in the vector of all parameters.
struct Slice {
  Index offset = 0;
  Index size = 0;

  template <class All>
  [[nodiscard]] auto of(All& all) const {
    return all.segment(offset, size);
  }
};

/// The layout of all parameters that gradient steps update, as named slices of one vector.
///
/// A parameter has three forms. Optimisers work on the unconstrained vector θ. Kernels and
/// likelihoods work on `values`, and return gradients with respect to them: a value is floor + exp
/// θ for a positive parameter, and typical·θ for a free (unbounded) one. Users see unit·value,
/// which is in the data's units.
class Parameters {
 public:
  /// What a parameter means, as far as priors and the search for starting values need to know.
  enum class Role { other, variance, lengthscale, frequency, noise };

  struct Entry {
    std::string name;  ///< starts with its group: `kernel`, `likelihood`, `mean` or `inducing`
    Slice slice;
    Vector unit;
    Vector typical;  ///< the scale of a free parameter; empty for a positive one
    double floor = 0;
    Role role = Role::other;
    bool is_given = false;  ///< whether the user chose the starting value
    /// The features that a kernel's parameter acts on.
    std::vector<Index> features = {};

    /// Returns whether element k belongs to feature `features[k]` alone.
    [[nodiscard]] bool is_per_feature() const { return slice.size == std::ssize(features); }
  };

  Slice add_positive(std::string name, const Vector& start, Vector unit, double floor = 0);
  Slice add_positive(std::string name, double start, double unit = 1, double floor = 0);
  Slice add_free(std::string name, const Vector& start, Vector unit, Vector typical);

  /// Makes the elements at these two positions equal. They must be positive, with no floor, and
  /// both take the value of the mean of their θ.
  void tie(Index a, Index b) { ties_.emplace_back(a, b); }

  /// Returns the entries from number `first` on, so that their roles can be filled in.
  std::span<Entry> entries_from(std::size_t first) { return std::span(entries_).subspan(first); }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] Index size() const { return start_.size(); }
  [[nodiscard]] const Vector& starting_values() const { return start_; }

  void constrain(const Vector& theta, Vector& values) const;
  [[nodiscard]] Vector constrain(const Vector& theta) const;
  [[nodiscard]] Vector unconstrain(const Vector& values) const;

  /// Converts a gradient with respect to the values into the gradient with respect to θ, in place.
  void pull_back(const Vector& theta, Vector& gradient) const;

  /// Makes a loaded θ agree with the parameter values that were saved with it. A model file holds
  /// both θ and the values in the data's units. The meaning of θ depends on floors and typical
  /// scales that a later release may change, so the saved values take precedence where the two
  /// disagree. `implied` is what θ now gives for `slice`, and `saved` is what the file holds; both
  /// are `offset` + `unit` · value. Where they agree, θ is unchanged bit for bit, so that a restart
  /// is exact.
  void reconcile(Vector& theta, Slice slice, const Vector& implied, const Vector& saved,
                 const Vector& unit, const Vector& offset) const;

  /// Returns 1 for each element of θ that is trained, and 0 for those in the `fixed` groups.
  [[nodiscard]] Vector mask(const Names& fixed) const;

 private:
  Slice add(Entry entry, const Vector& start);

  std::vector<Entry> entries_;
  Vector start_;
  std::vector<std::pair<Index, Index>> ties_;
};

}  // namespace shardgp
