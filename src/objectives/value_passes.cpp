#include "linalg/simd.hpp"
#include "objectives/layer_pass.hpp"

namespace shardgp {
namespace {

// Computes the latent means. The variance is v = d, since s is taken as 0.
class MeanPass : public LayerPass {
 public:
  using LayerPass::LayerPass;

  bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) override {
    accept(q, request);
    layer_.pack(request.precision);
    return true;
  }

  void forward(const ConstView& x, LayerWorkspace& work) const override {
    evaluate_kernel(x, work);
    whiten(x, work);
    *work.q.unexplained = (*work.q.unexplained).cwiseMax(0);
    work.q.variance.shape(x.cols(), prior_.latents).colwise() = (*work.q.unexplained).col(0);
  }

  void backward(const ConstView& /*x*/, const Marginals& slopes, LayerWorkspace& work,
                LayerSums& sums, KernelGradient /*out*/) const final {
    sum_rows(slopes, work, sums);
  }

  [[nodiscard]] Index products_per_row() const override {
    return 1 + (request_.grams ? prior_.covariances() : 0);
  }
};

// Computes the latent means, and the variances v = d + |T a|².
class VariancePass final : public MeanPass {
 public:
  using MeanPass::MeanPass;

  bool prepare(std::span<const WhitenedGaussian> q, const PassRequest& request) override {
    t_.resize(prior_.covariances());
    for (std::size_t k = 0; k < t_.size(); ++k)
      t_[k].set_left(lower(*q[k].factor), request.precision, layer_.threads());
    return MeanPass::prepare(q, request);
  }

  void forward(const ConstView& x, LayerWorkspace& work) const override {
    MeanPass::forward(x, work);
    work.operand.set_right(full(*work.a), request_.precision);
    View t_a = work.t_a.shape(prior_.m, x.cols());
    for (Index k = 0; k < prior_.covariances(); ++k) {
      View variance = columns(*work.q.variance, k, 1);
      multiply(1, t_[k], work.operand, into(t_a));
      simd::column_dots(t_a, t_a, variance);
      variance += *work.q.unexplained;
    }
    copy_shared_variance(work);
  }

  [[nodiscard]] Index products_per_row() const override {
    return MeanPass::products_per_row() + prior_.covariances();
  }

 private:
  std::vector<Packed> t_;
};

}  // namespace

std::unique_ptr<LayerPass> make_mean_pass(LayerPrior& prior) {
  return std::make_unique<MeanPass>(prior);
}

std::unique_ptr<LayerPass> make_variance_pass(LayerPrior& prior) {
  return std::make_unique<VariancePass>(prior);
}

}  // namespace shardgp
