#pragma once

#include <deque>

#include "linalg/packed.hpp"
#include "model/covariance.hpp"

namespace shardgp {

/// Computes the joint distribution of a `Mixing`'s Q latent functions at a tile of inputs, and
/// backpropagates gradients through it.
///
/// One Gaussian q = N(μ, TᵀT) of order Qm covers the whitened inducing values of all latent
/// functions. If it were factorised, it would be far too sure of a target whose cells are empty.
/// With aₖ = Lₖ⁻¹kₖ(Z, x), and μₖ and Tₖ the parts of μ and the columns of T for function k,
///
///     E gₖ = aₖᵀμₖ       cov(gₖ, gₗ) = δₖₗ (kₖ(x, x) − aₖᵀaₖ) + (Tₖaₖ)ᵀ(Tₗaₗ).
class MixedLayer {
 public:
  /// One thread's memory.
  struct Workspace {
    struct Latent {
      KernelScratch kernel;
      Buffer k, a, prior_variance;
      Buffer t_a;  ///< Tₖ A, without the rows at the top that are 0
    };
    std::vector<Latent> latents;
    Matrix mean;        ///< t × Q
    Matrix covariance;  ///< t × Q²: each row holds a Q × Q matrix
    Buffer by_t_a, by_a;
  };

  /// The derivatives with respect to the members of a `Workspace` with the same names. Each row of
  /// `covariance` must be symmetric.
  struct Slopes {
    Matrix mean;
    Matrix covariance;
  };

  MixedLayer(const Mixing& mixing, const Cores& cores);

  [[nodiscard]] Index count() const { return std::ssize(mixing_.latents); }
  [[nodiscard]] Index m() const { return mixing_.latents[0].m; }

  /// Factorises each Kmm. It may raise `jitter`, and returns false if no jitter helps. `values`
  /// must stay as they are while the layer is used.
  [[nodiscard]] bool set_prior(const Vector& values, double& jitter);
  /// Prepares for the means and, as asked, for the covariances and for `backward`.
  void set_posterior(const WhitenedGaussian& q, bool covariances = true, bool gradient = true);

  /// Computes each A, and the means.
  void forward(const ConstView& x, Workspace& work) const;
  /// Computes the covariances. Call `forward` first.
  void add_covariances(Workspace& work) const;

  /// Adds the gradient through k(Z, x) and k(x, x) to `out`. Unless `b` is empty, it also adds
  /// ∂A Aᵀ to that, as one m × m block for each latent function.
  void backward(const ConstView& x, const Slopes& slopes, Workspace& work, KernelGradient out,
                View b) const;
  /// Adds the gradient through each Kmm, given `b` summed over all rows, which it overwrites.
  void finish(View b, Vector& gradient);

 private:
  struct Factors {
    Matrix l_inverse;
    Packed packed_l_inverse, l_inverse_transposed;
    Packed t, t_transposed;  // Tₖ, without the rows at the top that are 0
  };

  [[nodiscard]] Index height(Index k) const { return (count() - k) * m(); }

  const Mixing& mixing_;
  Cores cores_;
  const Vector* values_ = nullptr;
  std::deque<InducingCovariance> covariances_;
  std::vector<Factors> factors_;
  Matrix mu_;  // m × Q
};

}  // namespace shardgp
