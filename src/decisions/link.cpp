#include "decisions/link.hpp"

#include "likelihoods/quadrature.hpp"
#include "predict/mixture.hpp"

namespace shardgp {

Link::Link(const FittedGp& target)
    : gp_(target.gp), values_(gp_->parameters().constrain(target.state.theta)) {}

// Returns the `Predictions::numbers` of rows whose latent values are certain.
Matrix Link::observations(const Vector& latent) const {
  const Index count = latent.size();
  Tile tile;
  encode_target(target(), {}, tile.x.shape(0, count), tile);
  Marginals certain;
  certain.clear(count, gp_->last().latents);
  (*certain.mean).col(0) = (latent.array() - target().centre) / target().scale;
  Matrix numbers(count, Index{Predictions::column_count});
  PredictiveMixture(*gp_, values_, tile, {&certain, 1}).describe(false, numbers);
  return numbers;
}

Vector Link::response(const Vector& latent) const {
  return is_identity() ? latent : Vector(observations(latent).col(Predictions::mean));
}

double Link::latent(double response) const {
  if (is_identity()) return response;
  if (response <= 0) return -INFINITY;
  if (gp_->support() == Support::unit_interval && response >= 1) return INFINITY;
  const auto excess = [&](double f) {
    return this->response(Vector::Constant(1, f))[0] - response;
  };
  return special::crossing(excess, std::log(response), 1);
}

double Link::variance_of_response(double mean, double variance) const {
  if (is_identity()) return variance;
  const auto& nodes = quadrature::hermite_nodes();
  const auto of_each = [&](double quadrature::Node::*member) {
    return Vector(
        Vector::NullaryExpr(std::ssize(nodes), [&](Index k) { return nodes[k].*member; }));
  };
  const Vector weights = of_each(&quadrature::Node::weight);
  const Vector y = response(mean + std::sqrt(variance) * of_each(&quadrature::Node::x).array());
  return weights.dot((y.array() - weights.dot(y)).square().matrix());
}

Vector Link::noise(const Predictions& rows) const {
  using enum Predictions::Column;
  if (is_identity())
    return (rows.numbers.col(variance) - rows.numbers.col(latent_variance)).cwiseMax(0);
  constexpr double step = 1e-4;
  const Vector f = rows.numbers.col(latent_mean);
  const Vector slope = (response(f.array() + step) - response(f.array() - step)) / (2 * step);
  return observations(f).col(variance).cwiseQuotient(slope.cwiseAbs2());
}

// The floor keeps a standard score finite where the posterior is certain.
LatentMarginals::LatentMarginals(Vector means, const Vector& variances)
    : mean(std::move(means)), sd(variances.cwiseMax(1e-200).cwiseSqrt()) {}

}  // namespace shardgp
