#pragma once

#include <chrono>
#include <memory>
#include "likelihoods/likelihood.hpp"
#include "objectives/layer_prior.hpp"
#include "objectives/request.hpp"

namespace shardgp {

/// One layer's sums over rows. Those that a pass does not need are empty.
struct LayerSums {
  Matrix p;                    ///< A g: m × Q
  Matrix k_g;                  ///< K g, from a pass that never forms A
  std::vector<Triangle> gram;  ///< each G, or their sum if the covariance is shared
  Triangle gram_c;             ///< Gᶜ
};

/// One thread's memory for one layer. A pass allocates only the arrays that it uses.
struct LayerWorkspace {
  Marginals q;               ///< the result of `forward`
  Buffer prior_variance;     ///< k(x, x)
  Buffer by_prior_variance;  ///< the gradient with respect to k(x, x)
  Buffer k, a;               ///< K and A
  Buffer t_a, w_k;           ///< T A and W K
  std::vector<Buffer> v;     ///< V of each covariance, until `backward` overwrites the first
  Buffer h;                  ///< the gradient with respect to the variance, for each covariance
  Buffer dk;                 ///< ∂K, where it cannot overwrite V
  Packed operand;            ///< the right operand of the next product
  KernelScratch kernel;
  double kernel_seconds = 0;

  /// Runs `action`, and adds its duration to `kernel_seconds`.
  void time_kernel(const auto& action) {
    const auto began = std::chrono::steady_clock::now();
    action();
    kernel_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }
};

/// An algorithm that passes tiles of rows through a sparse layer. Each implementation keeps its own
/// m × m matrices.
class LayerPass {
 public:
  explicit LayerPass(LayerPrior& prior) : layer_(prior), prior_(prior.prior()) {}
  LayerPass(const LayerPass&) = delete;
  LayerPass& operator=(const LayerPass&) = delete;
  virtual ~LayerPass() = default;

  /// Does the O(m³) work that precedes the rows. Returns false if this pass cannot handle `q`.
  virtual bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) = 0;

  /// Gives `sums` the right shapes, and sets them to zero.
  virtual void clear(LayerSums& sums) const;

  /// Computes `work.q` at the inputs `x` (d × t).
  virtual void forward(const ConstView& x, LayerWorkspace& work) const = 0;

  /// Adds a tile's contribution to `sums` and, in a gradient pass, to `out`.
  virtual void backward(const ConstView& x, const Marginals& slopes, LayerWorkspace& work,
                        LayerSums& sums, KernelGradient out) const = 0;

  /// Does the O(m³) work that follows the rows: adds to `gradient` the part that comes through Kmm.
  /// The pass must be prepared again afterwards.
  virtual void finish(LayerSums& /*sums*/, Vector& /*gradient*/) {}

  /// Returns the flops per row spent in products with m × m matrices, divided by m².
  [[nodiscard]] virtual Index products_per_row() const = 0;

 protected:
  /// Stores the request, and the means μ of `q`.
  void accept(std::span<const WhitenedGaussian> q, const PassRequest& request);
  /// Computes K and k(x, x), and packs K.
  void evaluate_kernel(const ConstView& x, LayerWorkspace& work) const;
  /// Computes A, the means f and the unexplained variances d. Call `evaluate_kernel` first.
  void whiten(const ConstView& x, LayerWorkspace& work) const;
  /// Gives every latent function the variances of the first, if they share its covariance.
  void copy_shared_variance(LayerWorkspace& work) const;
  /// Sets `work.h`, and adds a tile's contribution to p, and to G if G was requested.
  void sum_rows(const Marginals& slopes, LayerWorkspace& work, LayerSums& sums) const;

  LayerPrior& layer_;
  const Prior& prior_;
  PassRequest request_;
  Matrix mu_;  ///< m × Q
};

/// Makes a pass that computes only the latent means, taking s as 0.
std::unique_ptr<LayerPass> make_mean_pass(LayerPrior& prior);
/// Makes a pass that computes the latent means and variances.
std::unique_ptr<LayerPass> make_variance_pass(LayerPrior& prior);
/// Makes a pass that computes the latent means and variances, and the gradient.
std::unique_ptr<LayerPass> make_gradient_pass(LayerPrior& prior);
/// Makes a gradient pass that costs half as much. It needs a single latent function whose G is
/// already known, c = 0, and a q that is narrower than the prior.
std::unique_ptr<LayerPass> make_narrowed_gradient_pass(LayerPrior& prior);

}  // namespace shardgp
