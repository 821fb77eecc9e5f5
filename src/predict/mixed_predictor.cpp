#include "linalg/blas.hpp"
#include "model/mixed_targets.hpp"
#include "model/tiles.hpp"
#include "predict/latent_functions.hpp"
#include "predict/mixture_predictor.hpp"
#include "predict/tile_draws.hpp"

namespace shardgp {
namespace {

// One target of a correlated model.
struct MixedTarget {
  explicit MixedTarget(const FittedGp& fitted)
      : gp(fitted.gp),
        values(gp->parameters().constrain(fitted.state.theta)),
        w(mixing_weights(fitted)) {}

  std::shared_ptr<const Gp> gp;
  Vector values;
  Vector w;
};

// The draws of a target at one chunk of rows, given those of the latent functions there.
class MixedTileDraws final : public TileDraws {
 public:
  MixedTileDraws(const MixedTarget& target, std::shared_ptr<const std::vector<Matrix>> latents)
      : TileDraws(*target.gp, target.values, latents->front().cols()),
        target_(target),
        latents_(std::move(latents)) {}

 private:
  void draw_at(const Tile& tile, const Visit& visit) const override {
    Matrix mean = Matrix::Zero(tile.count(), 1);
    target_.gp->last().mean.add(target_.values, *tile.x, view(mean));
    for (Index j = 0; j < count(); ++j) {
      Matrix f = mean;
      for (Index k = 0; k < target_.w.size(); ++k)
        f += target_.w[k] * (*latents_)[k].col(j).segment(tile.first, tile.count());
      visit(j, f);
    }
  }

  const MixedTarget& target_;
  std::shared_ptr<const std::vector<Matrix>> latents_;
};

class MixedDraws final : public FunctionDraws {
 public:
  MixedDraws(const MixedTarget& target, LatentFunctions::Draws latents)
      : target_(target), latents_(std::move(latents)) {}

  [[nodiscard]] Matrix latent(const Chunk& rows, int threads,
                              TargetColumns columns) const override {
    return MixedTileDraws(target_, latents_(rows, threads)).latent(rows, threads, columns);
  }
  [[nodiscard]] std::vector<Matrix> response(const Chunk& rows, int threads,
                                             TargetColumns columns) const override {
    return MixedTileDraws(target_, latents_(rows, threads)).response(rows, threads, columns);
  }

 private:
  const MixedTarget& target_;
  LatentFunctions::Draws latents_;
};

class MixedPredictor final : public MixturePredictor {
 public:
  MixedPredictor(const FittedGp& target, std::shared_ptr<const LatentFunctions> latents)
      : target_(target), latents_(std::move(latents)) {}

  // The latent functions may each transform the inputs in their own way, so the parts are added up
  // in the data's units.
  [[nodiscard]] InputGradients gradients(const Chunk& rows, int threads,
                                         TargetColumns columns) const override {
    require_numbers("a gradient");
    const InputGradients latent = latents_->gradients(rows, target_.w, threads);
    InputGradients out = MixturePredictor::gradients(rows, threads, columns);
    const auto visit = [&](RowRange tile, const PredictiveMixture& mixture, const Backward&) {
      const auto slopes = mixture.slopes();
      for (const int k : {0, 1}) {
        const Marginals& by = slopes[k][0];
        (k == 0 ? out.mean : out.variance).middleRows(tile.first, tile.count) +=
            (*by.mean).col(0).asDiagonal() * latent.mean.middleRows(tile.first, tile.count) +
            (*by.variance).col(0).asDiagonal() * latent.variance.middleRows(tile.first, tile.count);
      }
    };
    for_each_mixture(rows, columns, threads, visit);
    return out;
  }

  [[nodiscard]] Matrix covariance(const Chunk& rows) const override {
    require_numbers("a covariance");
    if (rows.count() == 0) return {};
    return latents_->covariance(rows, spec().target.scale * target_.w);
  }

  // The targets share their draws of the latent functions, so the substream is not used.
  [[nodiscard]] std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                    std::uint64_t /*substream*/) const override {
    return std::make_unique<MixedDraws>(target_, latents_->draw(numbers, seed));
  }

 private:
  [[nodiscard]] const Gp& gp() const override { return *target_.gp; }

  // Its `Backward` goes only through the target's own mean function.
  void for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                        const Visit& visit) const override {
    if (rows.count() == 0) return;
    const auto moments = latents_->moments(rows, threads);
    Vector means(rows.count());
    blas::gemm(1, moments->mean, blas::Op::plain, target_.w, blas::Op::plain, 0, view(means));
    const Vector variances = moments->variance_of(target_.w);
    const Mean& mean = gp().last().mean;
    for_each_tile(spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
      const Index t = tile.count();
      Marginals q;
      q.clear(t, 1);
      *q.mean = means.segment(first, t) + *tile.offset;
      mean.add(target_.values, *tile.x, *q.mean);
      *q.variance = variances.segment(first, t);
      const auto backward = [&](const std::vector<Marginals>& slopes) {
        Vector unused = Vector::Zero(target_.values.size());
        Matrix by_x = Matrix::Zero((*tile.x).rows(), t);
        mean.backward(target_.values, *tile.x, *slopes[0].mean,
                      {unused, no_gradient(), view(by_x)});
        return by_x;
      };
      visit({first, t}, PredictiveMixture(gp(), target_.values, tile, {&q, 1}), backward);
    });
  }

  MixedTarget target_;
  std::shared_ptr<const LatentFunctions> latents_;
};

}  // namespace

std::unique_ptr<Predictor> mixed_predictor(const FittedGp& target,
                                           std::shared_ptr<const LatentFunctions> latents) {
  return std::make_unique<MixedPredictor>(target, std::move(latents));
}

}  // namespace shardgp
