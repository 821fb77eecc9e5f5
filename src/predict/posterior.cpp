#include "predict/posterior.hpp"

#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "model/tiles.hpp"
#include "predict/draws.hpp"
#include "predict/layer_stack.hpp"

namespace shardgp {

Posterior::Posterior(FittedGp fitted, const Cores& cores)
    : stack_(std::make_shared<const LayerStack>(std::move(fitted), cores)) {}

const Gp& Posterior::gp() const { return stack_->gp(); }

void Posterior::for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                                 const Visit& visit) const {
  for_each_tile(spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
    thread_local LayerStack::Workspace work;
    stack_->forward(*tile.x, work);
    for (Marginals& component : work.components) (*component.mean).col(0) += *tile.offset;
    visit({first, tile.count()}, PredictiveMixture(gp(), stack_->values(), tile, work.components),
          [&](const auto& slopes) -> Matrix { return stack_->backward(*tile.x, slopes, work); });
  });
}

std::unique_ptr<FunctionDraws> Posterior::draw(RowRange numbers, std::uint64_t seed,
                                               std::uint64_t substream) const {
  return pathwise_draws(*stack_, numbers, KeyedRandom(seed, Stream::draws, substream));
}

Matrix Posterior::covariance(const Chunk& rows) const {
  require_numbers("a covariance");
  if (rows.count() == 0) return {};
  if (!stack_->gp().is_deep()) {
    Tile tile;
    encode_tile(spec(), {}, rows, 0, rows.count(), tile);
    return spec().target.scale * spec().target.scale * stack_->last().covariance(*tile.x);
  }
  constexpr Index draws = 1024;
  Matrix f = draw({0, draws}, 0)->latent(rows);
  const Matrix moments = predict(rows, {}, false).numbers;
  for (Index i = 0; i < f.rows(); ++i) {
    f.row(i).array() -= f.row(i).mean();
    f.row(i) = std::sqrt(moments(i, Predictions::latent_variance)) * f.row(i).normalized();
  }
  Matrix result(f.rows(), f.rows());
  product(1, full(f), full(f).transposed(), into(result, Shape::lower));
  blas::mirror_lower(view(result));
  return result;
}

}  // namespace shardgp
