#include "objectives/hyperprior.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {
namespace {

constexpr double highest_ratio = 1e13;  // R₀
constexpr double ignored_share = 1e-3;  // ε
constexpr double major_share = 0.2;     // κ
constexpr double most_relevance = 3;

// Returns c. It is 0 for up to 10 features with 50 rows each. At its largest it removes an input
// whose best lengthscale gains less than 2 nats, as that of 98% of irrelevant inputs does. Among
// many features some gain that much by chance, however many rows there are.
double sparsity_strength(Index features, double rows, double share) {
  const auto d = static_cast<double>(features);
  const double for_many = share * std::min((d - 10) / 20, 1.0);
  return std::clamp(std::max(5 * (d - 1) / rows - 0.1, for_many), 0.0, 2.0);
}

// Returns the corner of the training inputs' bounding box that is furthest from 0.
Vector far_corner(const Features& features) {
  Matrix ends(features.lowest.size(), 2);
  ends << features.lowest, features.highest;
  Matrix encoded(ends.rows(), 2);
  features.encode(ends, view(encoded));
  return encoded.cwiseAbs().rowwise().maxCoeff();
}

// A constant feature has no relevance, whatever its lengthscale. Otherwise a very short one would
// cost nothing, and would make all other features look ignored.
Vector varying_spread(const Features& features) {
  Vector spread = features.spread;
  for (Index c = 0; c < features.lowest.size(); ++c) {
    if (features.lowest[c] == features.highest[c] && std::ranges::count(features.sphere(), c) == 0)
      spread[c] = 0;
  }
  return spread;
}

}  // namespace

Hyperprior::Hyperprior(const Gp& gp, const Vector& mask, double rows, double share) : rows_(rows) {
  if (gp.is_deep()) return;
  const Specification& spec = gp.spec();
  if (gp.gaussian() != nullptr && gp.mixing() == nullptr && spec.target.noise_column.empty() &&
      !gp.gaussian()->learned().of(mask).isZero())
    corner_ = far_corner(spec.features);
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (entry.role != Parameters::Role::lengthscale || entry.slice.of(mask).isZero()) continue;
    if (const double strength = sparsity_strength(entry.slice.size, rows, share); strength > 0)
      lengthscales_.push_back(
          {entry.slice, varying_spread(spec.features)(entry.features), strength});
  }
  if (corner_.size() > 0 || !lengthscales_.empty()) gp_ = &gp;
}

double Hyperprior::ratio_penalty(const Vector& values, Vector& by_values) const {
  const Prior& prior = gp_->first();
  const KernelInputs in{values, prior.z(values), corner_};
  KernelScratch scratch;
  Vector signal(1);
  prior.kernel->diagonal(in, view(signal), scratch);
  const Slice noise = gp_->gaussian()->learned();
  const double excess = std::log(signal[0] / (highest_ratio * values[noise.offset]));
  if (!(excess > 0)) return 0;
  const double force = 2 * rows_ * excess;
  const Vector by_signal = Vector::Constant(1, force / signal[0]);
  prior.kernel->diagonal_backward(in, by_signal, scratch,
                                  {by_values, no_gradient(), no_gradient()});
  by_values[noise.offset] -= force / values[noise.offset];
  return rows_ * excess * excess;
}

double Hyperprior::penalty(const Vector& theta, Vector* gradient) const {
  if (gp_ == nullptr) return 0;
  const Vector values = gp_->parameters().constrain(theta);
  Vector by_values = Vector::Zero(values.size());
  double sum = corner_.size() > 0 ? ratio_penalty(values, by_values) : 0;
  for (const auto& [slice, spread, strength] : lengthscales_) {
    const Vector padded = slice.of(values) + spread / most_relevance;
    const Eigen::ArrayXd u = spread.cwiseQuotient(padded).stableNormalized();
    sum += strength * ((u / ignored_share).log1p() - (u / major_share).log1p()).sum();
    const Eigen::ArrayXd by_log_u = strength * (u / (u + ignored_share) - u / (u + major_share));
    slice.of(by_values).array() += (by_log_u.sum() * u.square() - by_log_u) / padded.array();
  }
  if (gradient != nullptr && sum != 0) {
    gp_->parameters().pull_back(theta, by_values);
    *gradient -= by_values;
  }
  return sum;
}

}  // namespace shardgp
