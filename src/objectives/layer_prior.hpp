#pragma once

#include <optional>
#include "linalg/packed.hpp"
#include "model/covariance.hpp"

namespace shardgp {

/// A layer's prior at the current hyperparameters: with L Lᵀ = Kmm + jitter·I, it holds L⁻¹.
class LayerPrior {
 public:
  LayerPrior(const Prior& prior, const Cores& cores)
      : prior_(prior), cores_(cores), covariance_(prior, cores) {}

  /// Factorises Kmm, unless nothing has changed since the last call. It may raise `jitter`, and
  /// returns false if no jitter helps.
  [[nodiscard]] bool update(const Vector& values, const Vector& nugget, double& jitter);

  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] const Cores& cores() const { return cores_; }
  [[nodiscard]] int threads() const { return cores_.threads(prior_.m); }
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] const Matrix& l_inverse() const { return l_inverse_; }

  /// Makes `packed_l_inverse` valid for products in this precision.
  void pack(Precision precision);
  [[nodiscard]] const Packed& packed_l_inverse() const { return packed_; }

  /// Backpropagates `by_kmm`, the gradient with respect to Kmm, and adds the result to `gradient`.
  void backward(const InducingCovariance::Weights& by_kmm, Vector& gradient) {
    covariance_.backward(values_, by_kmm, gradient);
  }

 private:
  const Prior& prior_;
  Cores cores_;
  InducingCovariance covariance_;
  Vector values_, nugget_;
  std::optional<double> jitter_;  // empty until a factorisation has succeeded
  Matrix l_inverse_;
  Packed packed_;
  bool is_packed_ = false;
};

}  // namespace shardgp
