#pragma once

#include "linalg/cores.hpp"
#include "linalg/packed.hpp"
#include "model/gp.hpp"

namespace shardgp {

/// A sparse layer with fixed parameters, factorised for prediction.
///
/// With k = k(Z, x), the mean is kᵀα + mean(x), where α = L⁻ᵀμ. The variance is
/// k(x, x) − aᵀ(I − S) a. If q is narrower than the prior, I − S = RᵀR for a lower triangular R,
/// and the variance is k(x, x) − |R L⁻¹k|², which takes one triangular product. Otherwise it takes
/// two, as k(x, x) − |L⁻¹k|² + |T L⁻¹k|².
class FrozenLayer {
 public:
  /// One thread's memory.
  struct Workspace {
    Buffer k, prior_variance, w, norms, dk, dz;
    Vector unused_gradient;
    Packed packed;
    KernelScratch kernel;
  };

  /// `prior` and `values` must outlive the layer.
  FrozenLayer(const Prior& prior, const Vector& values, const ModelState& at, const Cores& cores);

  void forward(const ConstView& x, Marginals& q, Workspace& work) const;
  /// Adds to `dx` (d × t) the gradient of a function with respect to the inputs `x`, given
  /// `slopes`, its derivatives with respect to the marginal means and variances there.
  void backward(const ConstView& x, const Marginals& slopes, Workspace& work, View dx) const;
  /// Returns the posterior covariance of the first latent function between all pairs of inputs.
  [[nodiscard]] Matrix covariance(const ConstView& x) const;

 private:
  // A term that adds sign · |W k|² to the variance of some latent functions.
  struct Term {
    RowRange latents;
    double sign;
    Matrix w;  // lower triangular
    Packed packed;
  };

  void add_term(RowRange latents, double sign, Matrix w, int threads);
  KernelInputs evaluate_kernel(const ConstView& x, Workspace& work) const;

  const Prior& prior_;
  const Vector& values_;
  Matrix alpha_;
  Vector prior_share_;  // the coefficient of k(x, x) in each latent function's variance
  std::vector<Term> terms_;
};

/// Returns the Cholesky factor L of a trained layer's Kmm. Throws if Kmm cannot be factorised.
Matrix inducing_factor(const Prior& prior, const Vector& values, const Vector& nugget,
                       double& jitter, const Cores& cores);

}  // namespace shardgp
