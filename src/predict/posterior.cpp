#include "predict/posterior.hpp"

#include "likelihoods/scalar.hpp"
#include "linalg/blas.hpp"
#include "linalg/products.hpp"
#include "model/tiles.hpp"
#include "predict/draws.hpp"
#include "predict/layer_stack.hpp"
#include "predict/mixture.hpp"

namespace shardgp {
namespace {

// Calls visit(first row, tile, mixture, workspace) for each tile.
void for_each_mixture(const LayerStack& stack, const Chunk& rows, TargetColumns columns,
                      int threads, const auto& visit) {
  for_each_tile(stack.gp().spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
    thread_local LayerStack::Workspace work;
    stack.forward(*tile.x, work);
    for (Marginals& component : work.components) (*component.mean).col(0) += *tile.offset;
    visit(first, tile, PredictiveMixture(stack.gp(), stack.values(), tile, work.components), work);
  });
}

}  // namespace

Posterior::Posterior(FittedGp fitted)
    : stack_(std::make_shared<const LayerStack>(std::move(fitted))) {}

const Specification& Posterior::spec() const { return stack_->gp().spec(); }

Support Posterior::support() const {
  return spec().target.log ? Support::positive : stack_->gp().support();
}

bool Posterior::is_normal() const {
  return stack_->gp().gaussian() != nullptr && support() == Support::real &&
         !stack_->gp().is_deep();
}

Predictions Posterior::predict(const Chunk& rows, TargetColumns columns, bool intervals,
                               int threads) const {
  const Names& labels = spec().target.labels;
  const bool observed = columns.target != TargetColumns::absent;
  Predictions out;
  out.numbers.resize(rows.count(),
                     labels.empty() ? Index{Predictions::column_count} : std::ssize(labels));
  out.log_density.resize(observed ? rows.count() : 0);
  for_each_mixture(
      *stack_, rows, columns, threads,
      [&](Index first, const Tile& tile, const PredictiveMixture& mixture, auto& /*work*/) {
        mixture.describe(intervals, out.numbers.middleRows(first, tile.count()));
        if (observed) mixture.log_density({&out.log_density[first], tile.count(), 1});
      });
  return out;
}

Matrix Posterior::distribution(const Chunk& rows, TargetColumns columns, const Matrix& points,
                               int threads) const {
  Matrix out(points.rows(), points.cols());
  for_each_mixture(
      *stack_, rows, columns, threads,
      [&](Index first, const Tile& tile, const PredictiveMixture& mixture, auto& /*work*/) {
        out.middleRows(first, tile.count()) = mixture.cdfs(points.middleRows(first, tile.count()));
      });
  return out;
}

Vector Posterior::quantile(const Chunk& rows, TargetColumns columns, double probability) const {
  using enum Predictions::Column;
  const bool is_real = support() == Support::real;
  Vector out(rows.count());
  for_each_mixture(
      *stack_, rows, columns, 1,
      [&](Index first, const Tile& tile, const PredictiveMixture& mixture, auto& /*work*/) {
        Matrix known(tile.count(), Index{column_count});
        mixture.describe(is_real, known);
        // Heavy tails can make the variance infinite, so the 95% interval guides the search
        // instead.
        if (is_real) known.col(variance) = ((known.col(upper) - known.col(lower)) / 4).cwiseAbs2();
        for (Index i = 0; i < tile.count(); ++i) {
          out[first + i] =
              scalar::quantile([&](double y) { return mixture.cdf(i, y); }, probability, support(),
                               {known(i, mean), known(i, variance)});
        }
      });
  return out;
}

std::unique_ptr<FunctionDraws> Posterior::draw(RowRange numbers, std::uint64_t seed,
                                               std::uint64_t substream) const {
  return pathwise_draws(*stack_, numbers, KeyedRandom(seed, Stream::draws, substream));
}

InputGradients Posterior::gradients(const Chunk& rows, int threads, TargetColumns columns) const {
  require_numbers("a gradient");
  const Features& features = spec().features;
  const Index d = features.scale.size();
  InputGradients out{Matrix(rows.count(), d), Matrix(rows.count(), d)};
  for_each_mixture(
      *stack_, rows, columns, threads,
      [&](Index first, const Tile& tile, const PredictiveMixture& mixture, auto& work) {
        const auto slopes = mixture.slopes();
        const Matrix per_unit = Matrix::NullaryExpr(d, tile.count(), [&](Index c, Index i) {
          return features.slope(c, rows.cells(c, first + i));
        });
        for (const int k : {0, 1}) {
          (k == 0 ? out.mean : out.variance).middleRows(first, tile.count()) =
              stack_->backward(*tile.x, slopes[k], work).cwiseProduct(per_unit).transpose();
        }
      });
  return out;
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
