#pragma once

#include <chrono>
#include <memory>
#include "likelihoods/likelihood.hpp"
#include "objectives/layer_prior.hpp"

namespace shardgp {

/// What a pass over the rows must compute. sparse_layer.hpp defines the symbols.
struct PassRequest {
  bool variances = true;     ///< If false, q's own variance s is taken as 0.
  bool grams = false;        ///< Whether to sum G.
  bool gradient = false;     ///< With respect to the hyperparameters and Z. It needs `variances`.
  bool unexplained = false;  ///< Whether the row term has a derivative c.
  Precision precision = Precision::float64;  ///< of the products with m × m matrices
};

/// One layer's sums over rows. Those that a pass does not need are empty.
struct LayerSums {
  Matrix p;                  ///< A g: m × Q
  Matrix k_g;                ///< K g, from a pass that never forms A
  std::vector<Matrix> gram;  ///< the lower triangle of each G
  Matrix gram_c;             ///< the lower triangle of Gᶜ
};

/// One thread's memory for one layer. A pass allocates only the arrays that it uses.
struct LayerWorkspace {
  Marginals q;               ///< the result of `forward`
  Buffer prior_variance;     ///< k(x, x)
  Buffer by_prior_variance;  ///< the gradient with respect to that
  Buffer k, a;               ///< K and A
  Buffer t_a, w_k;           ///< T A and W K
  std::vector<Buffer> v;     ///< V of each latent function, until `backward` overwrites the first
  Buffer dk;                 ///< ∂K, where it cannot overwrite V
  Packed operand;            ///< the right operand of the next product
  KernelScratch kernel;
  double kernel_seconds = 0;

  /// Runs `action`, and counts its time as the kernel's.
  void time_kernel(const auto& action) {
    const auto began = std::chrono::steady_clock::now();
    action();
    kernel_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }
};

/// One way to pass tiles of rows through a sparse layer. Each way keeps its own m × m matrices.
class LayerPass {
 public:
  explicit LayerPass(LayerPrior& prior) : layer_(prior), prior_(prior.prior()) {}
  LayerPass(const LayerPass&) = delete;
  LayerPass& operator=(const LayerPass&) = delete;
  virtual ~LayerPass() = default;

  /// Does the m³ work before the rows. Returns false if this way does not suit `q`.
  virtual bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) = 0;

  /// Gives `sums` the right shapes, and sets them to zero.
  virtual void clear(LayerSums& sums) const;

  /// Computes `work.q` at the inputs `x` (d × t).
  virtual void forward(const ConstView& x, LayerWorkspace& work) const = 0;

  /// Adds a tile to `sums` and, in a pass with a gradient, to `out`.
  virtual void backward(const ConstView& x, const Marginals& slopes, LayerWorkspace& work,
                        LayerSums& sums, KernelGradient out) const = 0;

  /// Does the m³ work after the rows, which completes `gradient` with the part through Kmm.
  virtual void finish(LayerSums& /*sums*/, Vector& /*gradient*/) {}

  /// The floating-point operations in one row's products with m × m matrices, divided by m².
  [[nodiscard]] virtual Index products_per_row() const = 0;

 protected:
  /// Keeps the request, and the means μ of `q`.
  void accept(std::span<const WhitenedGaussian> q, const PassRequest& request);
  /// Computes K and k(x, x), and packs K.
  void evaluate_kernel(const ConstView& x, LayerWorkspace& work) const;
  /// Then computes A, the means f and the unexplained variances d.
  void whiten(const ConstView& x, LayerWorkspace& work) const;
  /// Adds a tile to p, and to G if that is wanted.
  void sum_rows(const Marginals& slopes, const LayerWorkspace& work, LayerSums& sums) const;

  LayerPrior& layer_;
  const Prior& prior_;
  PassRequest request_;
  Matrix mu_;  ///< m × Q
};

/// The means alone, with s = 0.
std::unique_ptr<LayerPass> make_mean_pass(LayerPrior& prior);
/// The means and the variances.
std::unique_ptr<LayerPass> make_variance_pass(LayerPrior& prior);
/// Those, and the gradient.
std::unique_ptr<LayerPass> make_gradient_pass(LayerPrior& prior);
/// The same at half the cost, for one latent function whose G is already known.
std::unique_ptr<LayerPass> make_narrowed_gradient_pass(LayerPrior& prior);

}  // namespace shardgp
