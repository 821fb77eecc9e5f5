#include "train/warm_start.hpp"

#include "methods/catalogue.hpp"
#include "model/fitted_gp.hpp"

namespace shardgp {
namespace {

void rescale(Target& target, const Target& earlier) {
  const Target measured = std::exchange(target, earlier);
  target.mean = measured.mean;
  target.sd = measured.sd;
  target.typical_noise = measured.typical_noise;
  target.rows = measured.rows;
}

}  // namespace

Basis with_statistics_of(const std::vector<Target>& fresh, Basis source) {
  for (std::size_t p = 0; p < fresh.size(); ++p)
    rescale(source.targets[p], std::exchange(source.targets[p], fresh[p]));
  return source;
}

Specification with_scaling_of(const Specification& source, Specification fresh) {
  Features ranges = std::exchange(fresh.features, source.features);
  fresh.features.names = std::move(ranges.names);
  fresh.features.lowest = std::move(ranges.lowest);
  fresh.features.highest = std::move(ranges.highest);
  rescale(fresh.target, source.target);
  for (std::size_t p = 0; p < fresh.mixed.size(); ++p) rescale(fresh.mixed[p], source.mixed[p]);
  return fresh;
}

Names features_far_from(const Features& source, const Features& fresh) {
  Names far;
  for (Index c = 0; c < source.lowest.size(); ++c) {
    if (c == source.longitude) continue;  // its range depends on where the circle is cut
    if (fresh.lowest[c] > source.highest[c] || fresh.highest[c] < source.lowest[c])
      far.push_back(source.names[c]);
  }
  return far;
}

bool fits_worse(const SavedModel::Entry& source, double source_rows, const Chunk& sample,
                TargetColumns placement) {
  constexpr Index most_rows = 2000;
  // The margin is in nats per row. It is several standard errors of a mean over `most_rows` rows.
  constexpr double clearly = 0.1;
  const auto objective = source.findings.find("objective");
  if (objective == source.findings.end()) return true;  // an unfinished run has no objective
  Chunk some = sample;
  const Index stride = 1 + (sample.count() - 1) / most_rows;
  some.keep([&](Index i) { return i % stride == 0; });
  const double log_density =
      make_predictor(source.fitted)->predict(some, placement, false).log_density.mean();
  return !(log_density > objective->second / source_rows - clearly);
}

bool shorten_lost_lengthscales(const Parameters& parameters, Vector& values) {
  // An input counts as ignored if its lengthscale is over this many times the shortest, each
  // relative to its starting value.
  constexpr double given_up = 4;
  bool found = false;
  for (const Parameters::Entry& entry : parameters.entries()) {
    if (!entry.name.ends_with("lengthscale")) continue;
    const Eigen::ArrayXd start = entry.slice.of(parameters.starting_values());
    const Eigen::ArrayXd growth = entry.slice.of(values).array() / start;
    const double least = std::min(growth.minCoeff(), given_up * given_up);
    if (!(growth > given_up * least).any()) continue;
    entry.slice.of(values) = start * (growth > given_up * least).select(least, growth);
    found = true;
  }
  return found;
}

}  // namespace shardgp
