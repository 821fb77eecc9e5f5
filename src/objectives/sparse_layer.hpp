#pragma once

#include "objectives/layer_pass.hpp"

namespace shardgp {

/// Computes q(f) at a tile of inputs, and backpropagates gradients through it. docs/method.md has
/// the notation.
///
/// With L Lᵀ = Kmm + jitter·I, K = k(Z, X) and A = L⁻¹K, each latent function has at row i
///
///     f = aᵀμ + mean(x)       d = k(x, x) − aᵀa       v = s + d = k(x, x) + aᵀ(S − I) a.
///
/// Let g, h and c be the objective's derivatives with respect to f, v and d, and let
/// V = L⁻ᵀ(S − I) A. Then
///
///     p = A g       G = A diag(h) Aᵀ       Gᶜ = A diag(c) Aᵀ
///     ∂K   = L⁻ᵀμ gᵀ + 2 V diag(h) − 2 L⁻ᵀA diag(c)       ∂k(x, x) = h + c
///     ∂Kmm = −½ L⁻ᵀ B L⁻¹,  B the symmetric matrix with the lower triangle of
///            μ pᵀ + 2 (S − I) G − 2 Gᶜ.
///
/// V also gives v = k(x, x) + kᵀV. So for the ELBO, where c = 0, a tile of t rows costs three
/// products: A (m²t flops), V (2m²t) and G (m²t). S is never formed: (S − I) B is computed as
/// Tᵀ(T B) − B, which is cheaper, and in which the columns of B are independent.
///
/// This class chooses the cheapest `LayerPass` that computes what is asked for.
class SparseLayer {
 public:
  SparseLayer(const Prior& prior, const Cores& cores)
      : prior_(prior, cores), mean_pass_(make_mean_pass(prior_)) {}
  SparseLayer(const SparseLayer&) = delete;
  SparseLayer& operator=(const SparseLayer&) = delete;

  /// Factorises Kmm. It may raise `jitter`, and returns false if no jitter helps.
  [[nodiscard]] bool set_prior(const Vector& values, const Vector& nugget, double& jitter) {
    return prior_.update(values, nugget, jitter);
  }

  /// Chooses and prepares the pass for `q`. Call `set_prior` first.
  void set_posterior(std::span<const WhitenedGaussian> q, const PassRequest& request);

  [[nodiscard]] LayerPass& pass() const { return *pass_; }

 private:
  using PassMaker = std::unique_ptr<LayerPass> (*)(LayerPrior&);

  LayerPrior prior_;
  std::unique_ptr<LayerPass> mean_pass_;
  // The other passes hold m × m matrices, so only the last one that was used is kept.
  std::unique_ptr<LayerPass> large_pass_;
  PassMaker large_kind_ = nullptr;
  LayerPass* pass_ = nullptr;
};

}  // namespace shardgp
