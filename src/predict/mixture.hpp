#pragma once

#include "model/gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// What is predicted of a tile's observations, in the data's units, from the components that a
/// `LayerStack` gives.
class PredictiveMixture {
 public:
  using enum Predictions::Column;

  PredictiveMixture(const Gp& gp, const Vector& values, const Tile& tile,
                    std::span<const Marginals> parts)
      : gp_(gp), target_(gp.spec().target), values_(values), tile_(tile), parts_(parts) {}

  /// Rows × the columns of `Predictions` or, for a classifier, rows × classes. Without `intervals`,
  /// `lower` and `upper` may be left unset.
  void describe(bool intervals, Eigen::Ref<Matrix> out) const;
  /// Of the tile's targets.
  void log_density(View out) const;
  /// The probability that an observation at row i is at most y.
  [[nodiscard]] double cdf(Index i, double y) const;
  /// The derivatives of the columns `mean` and `variance` by each component.
  [[nodiscard]] std::array<std::vector<Marginals>, 2> slopes() const;

 private:
  [[nodiscard]] const Regression& regression() const {
    return static_cast<const Regression&>(gp_.likelihood());
  }
  [[nodiscard]] double weight() const { return 1 / static_cast<double>(parts_.size()); }
  // Those of row i and component c are at c · rows + i.
  [[nodiscard]] std::vector<Predictive> observations(bool intervals) const;

  const Gp& gp_;
  const Target& target_;
  const Vector& values_;
  const Tile& tile_;
  std::span<const Marginals> parts_;
};

}  // namespace shardgp
