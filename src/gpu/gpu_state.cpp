#include "gpu/gpu_state.hpp"

namespace shardgp::gpu {
namespace {

// Returns S r, where S = TᵀT.
Vector covariance_times(const Algebra& algebra, DeviceView factor, const Vector& r) {
  const DeviceMatrix half = algebra.product(factor, Op::plain, algebra.upload(r));
  return algebra.download(algebra.product(factor, Op::transposed, half));
}

// Returns Λ = T⁻¹T⁻ᵀ.
DeviceMatrix precision_of(const Algebra& algebra, DeviceView factor) {
  const DeviceMatrix inverse = algebra.inverse(factor);
  return algebra.times_triangle(inverse, Op::transposed, inverse, Side::right);
}

}  // namespace

double GpuLatent::divergence(const Algebra& algebra) const {
  return WhitenedGaussian::divergence(mean, algebra.dot(factor, factor),
                                      algebra.download_diagonal(factor));
}

bool GpuLatent::set_optimal(const Algebra& algebra, const Vector& p, DeviceView gram) {
  const auto found = algebra.inverse_factor(algebra.combine(-2, gram, 0, {}, 1));
  if (found) *this = {covariance_times(algebra, *found, p), *found};
  return found.has_value();
}

void GpuLatent::natural_step(const Algebra& algebra, const Vector& p, DeviceView gram,
                             NaturalStep step) {
  const DeviceMatrix before = precision.size() > 0 ? precision : precision_of(algebra, factor);
  DeviceMatrix after;
  std::optional<DeviceMatrix> new_factor;
  const bool succeeds = step.shorten_until([&](double gamma) {
    after = algebra.combine(1 - gamma, before, -2 * gamma, gram, gamma);
    new_factor = algebra.inverse_factor(algebra.combine(1, after));
    return new_factor.has_value();
  });
  if (!succeeds) {
    mean.setConstant(NAN);  // the next evaluation fails, and the step is undone
    return;
  }
  factor = new_factor.value_or(factor);
  precision = after;
  mean += step.within_reach(covariance_times(algebra, factor, step.gamma * (p - mean)));
}

void GpuLatent::adam_step(const Algebra& algebra, const Vector& p, DeviceView gram, double rate) {
  const Index m = mean.size();
  if (adam_steps == 0) first = second = algebra.zeros(m, m + 1);
  const AdamStep step{Adam::first_decay,
                      Adam::second_decay,
                      1 - std::pow(Adam::first_decay, adam_steps + 1),
                      1 - std::pow(Adam::second_decay, adam_steps + 1),
                      Adam::negligible,
                      rate};
  GpuLatent next{mean,
                 algebra.allocate(m, m),
                 precision,
                 algebra.allocate(m, m + 1),
                 algebra.allocate(m, m + 1),
                 adam_steps + 1};
  const DeviceMatrix move = algebra.allocate(m);
  algebra.run(AscendByAdam{step, factor, algebra.times_triangle(factor, Op::plain, gram),
                           algebra.upload(Vector(p - mean)), first, second, next.factor, move,
                           next.first, next.second},
              first);
  next.mean += algebra.download(move);
  *this = std::move(next);
}

GpuState::GpuState(const Algebra& algebra, const VariationalState& host)
    : theta(host.model.theta), jitter(host.model.jitter) {
  for (std::size_t k = 0; k < host.model.q.size(); ++k) {
    const auto& [mean, factor] = host.model.q[k];
    const Index m = mean.size();
    GpuLatent& latent = q.emplace_back(GpuLatent{mean, algebra.upload(*factor)});
    algebra.run(CompleteLower{latent.factor, false}, latent.factor);
    if (const Matrix& precision = *host.natural[k].precision; precision.size() > 0)
      latent.precision = algebra.upload_symmetric({m, precision});
    const Adam& adam = host.adam[k];
    latent.first = algebra.upload({adam.first.data(), m, adam.first.size() / m});
    latent.second = algebra.upload({adam.second.data(), m, adam.second.size() / m});
    latent.adam_steps = adam.steps;
  }
}

ModelState GpuState::model(const Algebra& algebra) const {
  ModelState state{theta, {}, jitter, {}};
  for (const GpuLatent& latent : q)
    state.q.push_back({latent.mean, algebra.download(latent.factor)});
  return state;
}

VariationalState GpuState::download(const Algebra& algebra) const {
  VariationalState host(model(algebra));
  for (std::size_t k = 0; k < q.size(); ++k) {
    if (q[k].precision.size() > 0)
      host.natural[k].precision = Matrix(algebra.download_symmetric(q[k].precision).values);
    host.adam[k] = {algebra.download(q[k].first).reshaped(),
                    algebra.download(q[k].second).reshaped(), q[k].adam_steps};
  }
  return host;
}

}  // namespace shardgp::gpu
