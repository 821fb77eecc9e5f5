#include "search/handover.hpp"

#include <cmath>

#include "methods/catalogue.hpp"

namespace shardgp {
namespace {

// Up to this many features, training finds the irrelevant ones by itself.
constexpr Index few_features = 15;

bool has_inducing_points(const StartRequest& request) {
  return find_method(request.spec.design.method).traits.has_inducing_points;
}

Support support_of(const StartRequest& request) {
  return likelihood_kind(Expression::parse("--likelihood", request.spec.design.likelihood)).support;
}

// Returns the largest variance in the kernel, but at least the target's.
double signal_variance(const Gp& gp, const Vector& point) {
  double signal = gp.spec().target.variance;
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (entry.role == Parameters::Role::variance)
      signal = std::max(signal, point[entry.slice.offset]);
  }
  return signal;
}

// The pilot may have discarded an input whose effect only shows in more rows, and the gradient of
// a very long lengthscale vanishes. So lengthscales are cut back until all discarded inputs
// together account for a tenth of the noise variance.
void revive_lengthscales(const Gp& gp, double noise, Vector& point) {
  const double signal = signal_variance(gp, point);
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (entry.role != Parameters::Role::lengthscale || !entry.is_per_feature()) continue;
    const double longest = std::sqrt(10 * static_cast<double>(entry.slice.size) * signal / noise);
    entry.slice.of(point) =
        entry.slice.of(point).cwiseMin(longest * gp.spec().features.spread(entry.features));
  }
}

// A pilot that only approximates the likelihood overrates the noise of counts, and knows only one
// of several classes. What it finds is real, but what it ignores may matter. So it may only shorten
// lengthscales, unless it is needed to pick among many features.
void keep_what_it_may_have_missed(const Pilot& pilot, Support support, Vector& point) {
  if (support != Support::classes && pilot.gp().first().d > few_features) return;
  const Vector plain = pilot.default_point();
  for (const Parameters::Entry& entry : pilot.gp().parameters().entries()) {
    if (entry.role == Parameters::Role::lengthscale)
      entry.slice.of(point) = entry.slice.of(point).cwiseMin(entry.slice.of(plain));
  }
}

}  // namespace

bool is_safe_from_defaults(const Pilot& pilot, const StartRequest& request) {
  if (!has_inducing_points(request) || pilot.rows().count() == request.table_rows) return false;
  const Eigen::ArrayXd start = pilot.shortest_lengthscales(pilot.default_point());
  const Eigen::ArrayXd growth =
      start.isFinite().select(pilot.shortest_lengthscales(pilot.point()).array() / start, 1);
  const Index kept = (growth < 10 * growth.minCoeff()).count();
  return (growth.minCoeff() > 0.5 || support_of(request) != Support::real) &&
         (growth.size() <= few_features || 2 * kept >= growth.size());
}

void hand_over(Pilot& pilot, const StartRequest& request, FoundStart& found) {
  const Gp& gp = pilot.gp();
  Vector point = pilot.point();
  const bool is_sparse = has_inducing_points(request);
  const Slice learned = gp.gaussian()->learned();
  double noise = gp.typical_noise(point);
  // Inducing points are about as many as the pilot's rows, so they leave about as much unexplained.
  if (is_sparse) noise = std::max(noise, pilot.errors().array().square().mean());
  if (pilot.rows().count() < request.table_rows) revive_lengthscales(gp, noise, point);
  if (is_sparse) {
    // Where the signal is far above the noise, rounding stalls a sparse fit before it has placed
    // its inducing points. So it starts with more noise, and lowers that itself.
    const double safe =
        std::min(1e-7 * signal_variance(gp, point), 0.01 * gp.spec().target.variance);
    learned.of(point).array() += std::max(noise, safe) - gp.typical_noise(point);
  }

  // Without a real-valued target, the pilot's variances and mean are not those of the latent
  // function.
  const Support support = support_of(request);
  const bool has_same_units = support == Support::real;
  if (!has_same_units) keep_what_it_may_have_missed(pilot, support, point);
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (pilot.may_move(entry) && (has_same_units || !entry.features.empty()))
      found.values.set(entry.name, Vector(entry.slice.of(point)));
  }
  const Vector shortest = pilot.shortest_lengthscales(point);
  if (is_sparse)
    found.features.resolution = shortest.array().isFinite().select(shortest, found.features.spread);
}

}  // namespace shardgp
