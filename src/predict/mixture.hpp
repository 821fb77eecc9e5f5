#pragma once

#include "model/gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// The predictive distribution of a tile's observations, in the data's units. It is a mixture of
/// the components that a `LayerStack` computes.
class PredictiveMixture {
 public:
  using enum Predictions::Column;

  PredictiveMixture(const Gp& gp, const Vector& values, const Tile& tile,
                    std::span<const Marginals> parts)
      : gp_(gp), target_(gp.spec().target), values_(values), tile_(tile), parts_(parts) {}

  /// Fills `out` with one row per row of the tile. Its columns are those of `Predictions` or, for a
  /// classifier, the class probabilities. Without `intervals`, `lower` and `upper` may be left
  /// unset.
  void describe(bool intervals, Eigen::Ref<Matrix> out) const;
  /// Fills `out` with the log predictive density of each of the tile's targets.
  void log_density(View out) const;
  /// Returns the probability that an observation at row i is at most y.
  [[nodiscard]] double cdf(Index i, double y) const;
  /// Returns the same for each value in row i of `points`, and for each row i of the tile.
  [[nodiscard]] Matrix cdfs(const Matrix& points) const;
  /// Returns the derivatives of the predictive mean (first) and variance (second) with respect to
  /// each component's marginals.
  [[nodiscard]] std::array<std::vector<Marginals>, 2> slopes() const;

 private:
  [[nodiscard]] const Regression& regression() const {
    return static_cast<const Regression&>(gp_.likelihood());
  }
  [[nodiscard]] double weight() const { return 1 / static_cast<double>(parts_.size()); }
  // Returns each component's predictions. That for row i and component c is at c · rows + i.
  [[nodiscard]] std::vector<Predictive> observations(bool intervals) const;

  const Gp& gp_;
  const Target& target_;
  const Vector& values_;
  const Tile& tile_;
  std::span<const Marginals> parts_;
};

}  // namespace shardgp
