#include "objectives/predictive_terms.hpp"

#include "likelihoods/special.hpp"

namespace shardgp {

void PredictiveTerms::begin(Index rows, Index paths) {
  errors_.resize(rows, paths);
  variances_.resize(rows, paths);
}

void PredictiveTerms::set_path(Index path, const Gaussian& likelihood, const Vector& values,
                               const Tile& tile, const Marginals& q) {
  for (Index i = 0; i < tile.count(); ++i) {
    errors_(i, path) = tile.y(i) - q.mean(i);
    variances_(i, path) = likelihood.noise(values, tile, i) + std::max(q.variance(i), 0.0);
  }
}

double PredictiveTerms::conclude(const Gaussian& likelihood, const Tile& tile, Vector& gradient) {
  const Eigen::ArrayXd w = *tile.weight;
  const Eigen::ArrayXXd squares = errors_.square() / variances_;
  shares_ = -(special::log_two_pi + variances_.log() + squares) / 2;
  const Eigen::ArrayXd top = shares_.rowwise().maxCoeff();
  shares_ = (shares_.colwise() - top).exp();
  const Eigen::ArrayXd total = shares_.rowwise().sum();
  shares_.colwise() *= w / total;
  by_variance_ = shares_ * (squares - 1) / (2 * variances_);
  likelihood.learned().of(gradient).array() += by_variance_.sum();
  return (w * (top + (total / static_cast<double>(errors_.cols())).log())).sum();
}

void PredictiveTerms::slopes_of(Index path, Marginals& slopes) const {
  *slopes.mean = shares_.col(path) * errors_.col(path) / variances_.col(path);
  *slopes.variance = by_variance_.col(path);
}

}  // namespace shardgp
