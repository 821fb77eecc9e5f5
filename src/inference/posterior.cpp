#include "inference/posterior.hpp"

#include <algorithm>
#include <cmath>

#include "core/threads.hpp"
#include "inference/sparse_layer.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

Predictive in_data_units(const Predictive& p, const Target& target) {
  const auto restore = [&](double y) { return target.centre + target.scale * y; };
  const double variance = target.scale * target.scale * p.variance;
  if (!target.log) return {restore(p.mean), variance, restore(p.lower), restore(p.upper)};
  const double mean = std::exp(restore(p.mean) + variance / 2);  // of a log-normal distribution
  return {mean, mean * mean * std::expm1(variance), std::exp(restore(p.lower)),
          std::exp(restore(p.upper))};
}

}  // namespace

class Stack {
 public:
  explicit Stack(Fitted fitted);
  void describe(const Tile& tile, const Marginals& q, bool intervals, Index first,
                Predictions& out) const;
  Fitted fitted_;
  SparseLayer layer_;
};

Posterior::Posterior(Fitted fitted) : stack_(std::make_shared<const Stack>(std::move(fitted))) {}

const Fitted& Posterior::fitted() const { return stack_->fitted_; }

Stack::Stack(Fitted fitted) : fitted_(std::move(fitted)), layer_(fitted_.gp->prior()) {
  Point& point = fitted_.point;
  const simd::FlushSubnormals flush;
  if (!layer_.set_prior(fitted_.gp->parameters().constrain(point.theta), point.nugget,
                        point.jitter)) {
    fail(Fault::data, "the covariance of the model's inducing inputs cannot be factorised");
  }
  layer_.set_posterior(point.q, {.variances = point.q[0].factor.size() > 0});
}

Predictions Posterior::predict(const Chunk& rows, Placement placement, bool intervals,
                               int threads) const {
  const Target& target = spec().target;
  const bool observed = placement.target != Placement::absent;
  const Index count = rows.count();
  Predictions out;
  out.numbers.resize(
      count, target.labels.empty() ? Index{Predictions::column_count} : std::ssize(target.labels));
  out.log_density.resize(observed ? count : 0);

  on_threads(threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    Tile tile;
    SparseLayer::Workspace work;

    const Index end = count * (thread + 1) / threads;
    for (Index first = count * thread / threads; first < end; first += tile_rows) {
      encode_tile(spec(), placement, rows, first, std::min(tile_rows, end - first), tile);
      stack_->layer_.forward(*tile.x, work);
      stack_->describe(tile, work.q, intervals, first, out);
      if (!observed) continue;
      View density(&out.log_density[first], tile.count(), 1);
      fitted().gp->likelihood().log_predictive(stack_->layer_.values(), tile, work.q, density);
      density.array() -= std::log(target.scale);
      if (target.log) density.array() -= target.centre + target.scale * (*tile.y).array();
    }
  });
  return out;
}

void Stack::describe(const Tile& tile, const Marginals& q, bool intervals, Index first,
                     Predictions& out) const {
  const Likelihood& likelihood = fitted_.gp->likelihood();
  if (const auto* classifier = dynamic_cast<const Classification*>(&likelihood)) {
    Matrix probabilities(tile.count(), out.numbers.cols());
    classifier->probabilities(q, view(probabilities));
    out.numbers.middleRows(first, tile.count()) = probabilities;
    return;
  }
  const Target& target = fitted_.gp->spec().target;
  std::vector<Predictive> observations(tile.count());
  dynamic_cast<const Regression&>(likelihood)
      .predict(layer_.values(), tile, q, intervals, observations);
  for (Index i = 0; i < tile.count(); ++i) {
    const Predictive y = in_data_units(observations[i], target);
    out.numbers.row(first + i) << y.mean, y.variance, y.lower, y.upper,
        target.centre + target.scale * q.mean(i), target.scale * target.scale * q.variance(i);
  }
}

}  // namespace shardgp
