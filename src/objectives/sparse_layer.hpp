#pragma once

#include "linalg/products.hpp"
#include "model/covariance.hpp"

namespace shardgp {

/// How much of the work below a pass does.
struct PassRequest {
  bool variances = true;                     ///< false takes s as 0
  bool grams = false;                        ///< sum G
  bool gradient = false;                     ///< by the hyperparameters and Z; needs `variances`
  bool unexplained = false;                  ///< the row term has a slope c
  Precision precision = Precision::float64;  ///< of the products with m × m matrices
};

/// Sums over rows.
struct LayerSums {
  Matrix p;                  ///< m × Q
  std::vector<Matrix> gram;  ///< the lower triangle of each G
  Matrix gram_c;             ///< and of Gᶜ
};

/// q(f) at a tile of inputs, and the gradients back through it. docs/method.md has the notation.
///
/// With L Lᵀ = Kmm + jitter·I, K = k(Z, X) and A = L⁻¹K, each latent function has at row i
///
///     f = aᵀμ + mean(x)       d = k(x, x) − aᵀa       v = s + d = k(x, x) + aᵀ(S − I) a.
///
/// Given g, h and c, the objective's derivatives by f, v and d, and with V = L⁻ᵀ(S − I) A:
///
///     p = A g       G = A diag(h) Aᵀ       Gᶜ = A diag(c) Aᵀ
///     ∂K   = L⁻ᵀμ gᵀ + 2 V diag(h) − 2 L⁻ᵀA diag(c)       ∂k(x, x) = h + c
///     ∂Kmm = −½ L⁻ᵀ B L⁻¹,  B the symmetric matrix with the lower triangle of
///            μ pᵀ + 2 (S − I) G − 2 Gᶜ.
///
/// V also gives v = k(x, x) + kᵀV, so for the ELBO, where c = 0, a tile of t rows costs three
/// products: A (m²t flops), V (2m²t) and G (m²t). A gradient without G needs no A either: where
/// I − S = RᵀR, it takes V = −Wᵀ(W K) with the triangular W = R L⁻¹, for 2m²t flops in all.
class SparseLayer {
 public:
  /// One thread's memory. `q` holds the result of `forward`.
  struct Workspace {
    Marginals q;
    Buffer prior_variance, by_prior_variance, k, a, dk;
    std::vector<Buffer> v;
    Packed packed;  ///< K, and then A
    KernelScratch kernel;
    double kernel_seconds = 0;
  };

  explicit SparseLayer(const Prior& prior) : prior_(prior), covariance_(prior) {}

  /// The m³ work before a pass. It may raise `jitter`, and returns false if none helps.
  [[nodiscard]] bool set_prior(const Vector& values, const Vector& nugget, double& jitter);
  void set_posterior(std::span<const WhitenedGaussian> q, PassRequest request);

  void clear(LayerSums& sums) const;
  void forward(const ConstView& x, Workspace& work) const;
  /// Adds to `gradient`, which is by the values of all parameters, and to `dx` (d × t), which is
  /// by the inputs, unless that is empty.
  void backward(const ConstView& x, const Marginals& slopes, Workspace& work, LayerSums& sums,
                Vector& gradient, View dx = no_gradient()) const;
  /// The m³ work after a pass: completes `gradient` with the part through Kmm.
  void finish(LayerSums& sums, Vector& gradient);

  /// Of the products with m × m matrices in `forward` and `backward`.
  [[nodiscard]] double flops_per_row() const;

 private:
  void forward_without_a(const ConstView& x, Workspace& work) const;
  void kernel_gradient(const ConstView& x, const Marginals& slopes, Workspace& work,
                       KernelGradient out) const;

  const Prior& prior_;
  InducingCovariance covariance_;
  Vector values_, nugget_;
  double jitter_ = -1;  // of the current factor
  PassRequest request_;
  Matrix l_inverse_, mu_, alpha_, square_;  // alpha = L⁻ᵀμ
  std::vector<Packed> s_minus_i_;
  Packed whiten_, unwhiten_, operand_;  // L⁻¹ and L⁻ᵀ
  bool whiten_is_current_ = false;
  bool skips_a_ = false;  // `whiten_` is then W, `to_variance_` is Wᵀ, and `p` sums K g
  std::vector<Packed> to_variance_;  // L⁻ᵀ(S − I) for a gradient, or else T
};

}  // namespace shardgp
