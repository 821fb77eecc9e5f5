#pragma once

#include "core/state_dict.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// The principal components of many targets. A row's scores on the Q components are predicted by Q
/// independent GPs (Higdon et al. 2008). In the model's units, and without any offset,
///
///     y = origin + weights · scores + the part that is left out.
struct Basis {
  std::vector<Target> targets;
  Vector origin;    ///< P
  Matrix weights;   ///< P × Q; each score has a mean square of 1
  Vector left_out;  ///< P: the variance that the components leave out, on new rows

  [[nodiscard]] Index size() const { return weights.cols(); }
  /// Returns each target's standard deviation, in the model's units.
  [[nodiscard]] Vector spread() const;
  /// Returns the mean over the targets of the share of their variance that is left out.
  [[nodiscard]] double left_out_share() const {
    return left_out.cwiseQuotient(spread().cwiseAbs2()).mean();
  }

  /// Returns the targets of the rows `cells` as P × rows, in the model's units and less `origin`.
  /// They stand side by side from `columns.target` on.
  [[nodiscard]] Matrix deviations(const ConstView& cells, TargetColumns columns) const;
  /// Returns the scores (Q × rows) that fit such deviations best. A row whose empty cells hide most
  /// of a component gets NaN, unless `guesses` is set.
  [[nodiscard]] Matrix scores(const Matrix& deviations, bool guesses = false) const;

  [[nodiscard]] StateDict save() const;
  static Basis load(const StateDict& entries);
};

}  // namespace shardgp
