#include "gpu/gpu_predictor.hpp"

#include "gpu/gpu_layer.hpp"
#include "gpu/row_block.hpp"
#include "predict/mixture_predictor.hpp"

namespace shardgp::gpu {
namespace {

class GpuPredictor final : public MixturePredictor {
 public:
  GpuPredictor(const Algebra& algebra, std::shared_ptr<std::mutex> turn, const FittedGp& fitted,
               PredictorMaker on_cpu)
      : gp_(fitted.gp),
        values_(gp_->parameters().constrain(fitted.state.theta)),
        turn_(std::move(turn)),
        layer_(algebra, gp_->last()),
        on_cpu_(std::move(on_cpu)) {
    const std::lock_guard lock(*turn_);
    GpuState state(algebra, VariationalState(fitted.state));
    if (!layer_.set_prior(values_, state.jitter))
      fail(Fault::data, "the covariance of the model's inducing inputs cannot be factorised");
    layer_.set_posterior(state.q, {});
  }

  [[nodiscard]] InputGradients gradients(const Chunk& rows, int threads,
                                         TargetColumns columns) const override {
    return cpu().gradients(rows, threads, columns);
  }
  [[nodiscard]] Matrix covariance(const Chunk& rows) const override {
    return cpu().covariance(rows);
  }
  [[nodiscard]] std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                    std::uint64_t substream) const override {
    return cpu().draw(numbers, seed, substream);
  }

 private:
  [[nodiscard]] const Gp& gp() const override { return *gp_; }

  [[nodiscard]] const Predictor& cpu() const {
    std::call_once(has_cpu_, [&] { cpu_ = on_cpu_(); });
    return *cpu_;
  }

  [[nodiscard]] Matrix project(const ConstView& x) const {
    const std::lock_guard lock(*turn_);
    return layer_.forward(x);
  }

  void for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                        const Visit& visit) const override {
    const Prior& prior = gp_->last();
    const Index size = layer_.block_rows();
    RowBlock block;
    for (Index first = 0; first < rows.count(); first += size) {
      block.encode(*gp_, columns, rows, {first, std::min(size, rows.count() - first)}, threads);
      const auto describe = [&](RowBlock::Piece& piece, int /*thread*/) {
        for (auto variance : (*piece.q.variance).colwise())
          variance = variance.cwiseMax(least_variance_share(prior.m) * *piece.prior_variance);
        visit({first + piece.first, piece.tile.count()},
              PredictiveMixture(*gp_, values_, piece.tile, std::span(&piece.q, 1)), {});
      };
      block.for_each_piece(prior, values_, project(block.x()), false, describe);
    }
  }

  std::shared_ptr<const Gp> gp_;
  Vector values_;
  std::shared_ptr<std::mutex> turn_;
  mutable GpuLayer layer_;
  PredictorMaker on_cpu_;
  mutable std::once_flag has_cpu_;
  mutable std::unique_ptr<Predictor> cpu_;
};

}  // namespace

std::unique_ptr<Predictor> make_gpu_predictor(const Algebra& algebra,
                                              std::shared_ptr<std::mutex> turn,
                                              const FittedGp& fitted, PredictorMaker on_cpu) {
  return std::make_unique<GpuPredictor>(algebra, std::move(turn), fitted, std::move(on_cpu));
}

}  // namespace shardgp::gpu
