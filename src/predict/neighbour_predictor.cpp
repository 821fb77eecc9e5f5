#include "predict/neighbour_predictor.hpp"

#include "model/tiles.hpp"
#include "predict/neighbour_draws.hpp"

namespace shardgp {

NeighbourPredictor::NeighbourPredictor(FittedGp fitted, Candidates candidates)
    : fitted_(std::move(fitted)),
      values_(gp().parameters().constrain(fitted_.state.theta)),
      rule_{fitted_.state.neighbours, candidates, neighbour_metric(gp(), values_)},
      model_{gp(),
             values_,
             fitted_.state.jitter,
             rule_,
             fitted_.state.local_scale,
             is_spread() ? nullptr : fitted_.rows->regions.tree()} {}

void NeighbourPredictor::fetch_for(const Chunk& rows, const Context& context) const {
  if (!is_spread()) return;
  KeptRows& kept = *fitted_.rows;
  model_.tree = nullptr;
  model_.tree = std::make_shared<const KdTree>(
      kept.regions.around(kept.coder.encode(rows, {}), rule_, context));
}

void NeighbourPredictor::for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                                          const Visit& visit) const {
  const Matrix queries = fitted_.rows->coder.encode(rows, {});
  const std::vector<Kriged> kriged = krige(model_, queries, threads);
  for_each_tile(spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
    const Index t = tile.count();
    Marginals q;
    q.clear(t, 1);
    q.noise_scale.shape(t);
    Vector by_variance(t);
    for (Index i = 0; i < t; ++i) {
      const auto& [mean, variance, rescaling] = kriged[first + i];
      const double total = variance + gp().gaussian()->noise(values_, tile, i);
      q.mean(i) = mean + tile.offset(i);
      q.noise_scale(i) = rescaling.ratio_at(total);
      q.variance(i) = q.noise_scale(i) * variance;
      by_variance[i] = rescaling.slope_at(total);
    }

    Matrix of_mean;
    Matrix of_variance;
    const auto differentiate = [&] {
      of_mean = of_variance = *tile.x;
      LocalGp local = model_.local_gp();
      std::vector<Neighbour> found;
      for (Index i = 0; i < t; ++i) {
        model_.condition(queries.col(first + i).data(), local, found);
        local.input_gradients(shardgp::columns(view(of_mean), i, 1),
                              shardgp::columns(view(of_variance), i, 1));
        of_variance.col(i) *= by_variance[i];
      }
    };
    const auto backward = [&](const std::vector<Marginals>& slopes) -> Matrix {
      if (of_mean.size() == 0) differentiate();
      return of_mean * (*slopes[0].mean).col(0).asDiagonal() +
             of_variance * (*slopes[0].variance).col(0).asDiagonal();
    };
    visit({first, t}, PredictiveMixture(gp(), values_, tile, {&q, 1}), backward);
  });
}

Matrix NeighbourPredictor::covariance(const Chunk& rows) const {
  const double scale = spec().target.scale;
  return scale * scale * error_covariance(model_, fitted_.rows->coder.encode(rows, {}));
}

Vector NeighbourPredictor::noise_scales(const Chunk& rows) const {
  if (!model_.scale.is_used()) return Predictor::noise_scales(rows);
  const std::vector<Kriged> kriged = krige(model_, fitted_.rows->coder.encode(rows, {}), 1);
  const double noise = gp().typical_noise(values_);
  return Vector::NullaryExpr(rows.count(), [&](Index i) {
    return kriged[i].rescaling.ratio_at(kriged[i].variance + noise);
  });
}

std::unique_ptr<FunctionDraws> NeighbourPredictor::draw(RowRange numbers, std::uint64_t seed,
                                                        std::uint64_t substream) const {
  return neighbour_draws(model_, numbers, KeyedRandom(seed, Stream::draws, substream));
}

}  // namespace shardgp
