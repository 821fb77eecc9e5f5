#include "predict/mixture_predictor.hpp"

#include "likelihoods/scalar.hpp"

namespace shardgp {

Support MixturePredictor::support() const {
  return spec().target.log ? Support::positive : gp().support();
}

bool MixturePredictor::is_normal() const {
  return gp().gaussian() != nullptr && support() == Support::real && !gp().is_deep();
}

Predictions MixturePredictor::predict(const Chunk& rows, TargetColumns columns, bool intervals,
                                      int threads) const {
  const Names& labels = spec().target.labels;
  const bool observed = columns.target != TargetColumns::absent;
  Predictions out;
  out.numbers.resize(rows.count(),
                     labels.empty() ? Index{Predictions::column_count} : std::ssize(labels));
  out.log_density.resize(observed ? rows.count() : 0);
  const auto visit = [&](RowRange tile, const PredictiveMixture& mixture, const Backward&) {
    mixture.describe(intervals, out.numbers.middleRows(tile.first, tile.count));
    if (observed) mixture.log_density({&out.log_density[tile.first], tile.count, 1});
  };
  for_each_mixture(rows, columns, threads, visit);
  return out;
}

Matrix MixturePredictor::distribution(const Chunk& rows, TargetColumns columns,
                                      const Matrix& points, int threads) const {
  Matrix out(points.rows(), points.cols());
  const auto visit = [&](RowRange tile, const PredictiveMixture& mixture, const Backward&) {
    out.middleRows(tile.first, tile.count) =
        mixture.cdfs(points.middleRows(tile.first, tile.count));
  };
  for_each_mixture(rows, columns, threads, visit);
  return out;
}

Vector MixturePredictor::quantile(const Chunk& rows, TargetColumns columns,
                                  double probability) const {
  using enum Predictions::Column;
  const bool is_real = support() == Support::real;
  Vector out(rows.count());
  const auto visit = [&](RowRange tile, const PredictiveMixture& mixture, const Backward&) {
    Matrix known(tile.count, Index{column_count});
    mixture.describe(is_real, known);
    // Heavy tails can make the variance infinite, so the 95% interval guides the search instead.
    if (is_real) known.col(variance) = ((known.col(upper) - known.col(lower)) / 4).cwiseAbs2();
    for (Index i = 0; i < tile.count; ++i) {
      out[tile.first + i] =
          scalar::quantile([&](double y) { return mixture.cdf(i, y); }, probability, support(),
                           {known(i, mean), known(i, variance)});
    }
  };
  for_each_mixture(rows, columns, 1, visit);
  return out;
}

InputGradients MixturePredictor::gradients(const Chunk& rows, int threads,
                                           TargetColumns columns) const {
  require_numbers("a gradient");
  const Features& features = spec().features;
  const Index d = features.scale.size();
  InputGradients out{Matrix(rows.count(), d), Matrix(rows.count(), d)};
  const auto visit = [&](RowRange tile, const PredictiveMixture& mixture,
                         const Backward& backward) {
    const auto slopes = mixture.slopes();
    for (const int k : {0, 1}) {
      Matrix gradient = backward(slopes[k]);
      features.pull_back((*rows.cells).block(0, tile.first, d, tile.count), gradient);
      (k == 0 ? out.mean : out.variance).middleRows(tile.first, tile.count) = gradient.transpose();
    }
  };
  for_each_mixture(rows, columns, threads, visit);
  return out;
}

}  // namespace shardgp
