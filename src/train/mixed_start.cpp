#include "train/mixed_start.hpp"

#include <numeric>

#include "data/target_rows.hpp"
#include "methods/collapsed.hpp"
#include "search/pilot.hpp"
#include "search/search.hpp"

namespace shardgp {
namespace {

// A target needs no latent function of its own if the others leave less than this share of its
// noise variance unexplained.
constexpr double harmless_share = 0.25;
constexpr std::size_t fewest_pairs = 3;  // for a correlation

// Returns each target's values in the sample (rows × P), on the scale of its latent function.
Matrix latent_values(const StartRequest& request) {
  const Specification& spec = request.spec;
  Matrix values = Matrix::Constant(request.sample.count(), std::ssize(spec.mixed), NAN);
  for (Index p = 0; p < values.cols(); ++p) {
    TargetColumns columns = request.columns;
    columns.target += p;
    Chunk rows = rows_with_value(request.sample, spec.features.scale.size(), columns);
    if (rows.count() == 0) continue;
    Specification single{spec.features, spec.mixed[p], spec.design};
    approximate_by_gaussian(single, rows, columns);
    Tile tile;
    encode_tile(single, columns, rows, 0, rows.count(), tile);
    values(rows.number, p) = *tile.y - *tile.offset;
  }
  return values;
}

// Returns two targets' values, side by side, in the rows that have both. If those are too few, each
// of some rows of the second is paired with the nearest row of the first instead.
Matrix pairs_of(const Vector& first, const Vector& second, const Matrix& x) {
  constexpr std::size_t most_matched = 100;
  std::array<std::vector<Index>, 2> paired;
  std::array<std::vector<Index>, 2> own;
  for (Index i = 0; i < first.size(); ++i) {
    if (!std::isnan(first[i])) own[0].push_back(i);
    if (!std::isnan(second[i])) own[1].push_back(i);
  }
  std::ranges::set_intersection(own[0], own[1], std::back_inserter(paired[0]));
  paired[1] = paired[0];
  if (paired[0].size() < fewest_pairs && !own[0].empty()) {
    paired = {};
    for (std::size_t k = 0; k < own[1].size(); k += 1 + own[1].size() / most_matched) {
      const Index i = paired[1].emplace_back(own[1][k]);
      paired[0].push_back(std::ranges::min(
          own[0], {}, [&](Index j) { return (x.col(i) - x.col(j)).squaredNorm(); }));
    }
  }
  Matrix pairs(paired[0].size(), 2);
  pairs << first(paired[0]), second(paired[1]);
  return pairs;
}

// Each correlation is shrunk if it comes from few rows.
Matrix correlations_of(const StartRequest& request) {
  const Matrix values = latent_values(request);
  const Specification& spec = request.spec;
  Tile sample;
  encode_tile(spec, {}, request.sample, 0, request.sample.count(), sample);
  const Matrix x = spec.features.spread.cwiseInverse().asDiagonal() * *sample.x;
  Matrix result = Matrix::Identity(values.cols(), values.cols());
  for (Index p = 0; p < values.cols(); ++p) {
    for (Index r = 0; r < p; ++r) {
      const bool is_rarer = spec.mixed[p].rows < spec.mixed[r].rows;
      Matrix pairs = pairs_of(values.col(is_rarer ? r : p), values.col(is_rarer ? p : r), x);
      if (pairs.rows() < Index{fewest_pairs}) continue;
      pairs.rowwise() -= pairs.colwise().mean().eval();
      result(p, r) = result(r, p) = (1 - 1 / static_cast<double>(pairs.rows())) *
                                    pairs.col(0).normalized().dot(pairs.col(1).normalized());
    }
  }
  return result;
}

struct Factor {
  Matrix w;                   // P × Q
  std::vector<Index> pivots;  // the target that each column starts from
};

// Correlations from different rows need not be consistent, so no column may explain all of what is
// left of another target. Of two similar targets, the one with more rows comes first.
Factor pivoted_factor(Matrix left, const Vector& noise, const Vector& rows,
                      std::optional<Index> wanted, Index most) {
  left.diagonal() = (1 - noise.array()).max(0.05);
  Factor factor{Matrix::Zero(left.rows(), wanted.value_or(most)), {}};
  Vector priority = rows;
  for (Index k = 0; k < factor.w.cols(); ++k) {
    const Eigen::ArrayXd rest = left.diagonal();
    if (!wanted && k > 0 && (priority.array() == 0 || rest < harmless_share * noise.array()).all())
      break;
    Index pivot = 0;
    (priority.array() * rest.max(1e-12)).maxCoeff(&pivot);
    const Eigen::ArrayXd limit = 0.999 * rest.max(0).sqrt();
    const double size = std::sqrt(std::max(rest[pivot], 1e-6));
    Vector column = (left.col(pivot).array() / size).min(limit).max(-limit);
    column[pivot] = size;
    left -= column.lazyProduct(column.transpose());
    factor.w.col(k) = column;
    factor.pivots.push_back(pivot);
    priority[pivot] = 0;
  }
  factor.w.conservativeResize(Eigen::NoChange, std::ssize(factor.pivots));
  return factor;
}

// Searches for the start of target p alone. All latent functions must see the same inputs, so it
// does not try transforms of them. Collective.
FoundStart search_alone(const StartRequest& request, Index p) {
  StartOptions options = request.options;
  if (options.input_transform == "auto") options.input_transform = "none";
  Specification spec{request.spec.features, request.spec.mixed[p], request.spec.design};
  spec.design.latents = 0;
  // Even an exact mix goes through inducing points, so it needs a start that suits those.
  spec.design.method = sgpr_method().traits.name;
  TargetColumns columns = request.columns;
  columns.target += p;
  const Chunk rows = rows_with_value(request.sample, spec.features.scale.size(), columns);
  if (rows.count() == 0) return {spec.features};
  return search_for_start({options, spec, nullptr, request.given_z, rows, spec.target.rows,
                           request.shard, request.optimizer, columns, request.context,
                           request.notice});
}

// Returns the start of the target `from` as that of the target `to`, but without its mean.
FoundStart borrowed(const FoundStart& found, const Target& from, const Target& to) {
  FoundStart start{found.features, {}, found.noise_share};
  for (const auto& [name, value] : found.values.values()) {
    const double unit = name.ends_with("variance") ? to.variance / from.variance : 1;
    if (!name.starts_with("mean"))
      start.values.set(name, Vector(unit * found.values.get<Vector>(name)));
  }
  return start;
}

// A target with few rows would mistake its signal for noise, so it starts like the target that has
// the most. Collective.
std::vector<FoundStart> search_each(const StartRequest& request) {
  const std::vector<Target>& targets = request.spec.mixed;
  const auto fullest = std::ranges::max_element(targets, {}, &Target::rows);
  const Index enough = std::min(20 + 10 * request.spec.features.scale.size(), fullest->rows / 4);
  const FoundStart of_fullest = search_alone(request, fullest - targets.begin());
  std::vector<FoundStart> found;
  for (auto target = targets.begin(); target != targets.end(); ++target) {
    found.push_back(target == fullest       ? of_fullest
                    : target->rows < enough ? borrowed(of_fullest, *fullest, *target)
                                            : search_alone(request, target - targets.begin()));
  }
  return found;
}

StateDict start_from(const StartRequest& request, const std::vector<FoundStart>& found,
                     std::optional<Index> latents) {
  const std::vector<Target>& targets = request.spec.mixed;
  const Index count = std::ssize(targets);
  const auto of_each = [&](const auto& get) { return Vector(Vector::NullaryExpr(count, get)); };
  const Vector noise =
      of_each([&](Index p) { return std::isnan(found[p].noise_share) ? 0 : found[p].noise_share; });
  const Vector rows = of_each([&](Index p) { return static_cast<double>(targets[p].rows); });
  const Vector spread = of_each([&](Index p) { return std::sqrt(targets[p].variance); });
  const auto [w, pivots] =
      pivoted_factor(correlations_of(request), noise, rows, latents, request.spec.design.latents);
  StateDict values;
  values.set("mixing", Vector((spread.asDiagonal() * w).eval().reshaped()));
  for (Index p = 0; p < count; ++p) {
    const Index k = std::ranges::find(pivots, p) - pivots.begin();
    for (const auto& [name, value] : found[p].values.values()) {
      if (!name.starts_with("kernel")) values.set(owned_by(output_name(p), name), *value);
      if (!name.starts_with("kernel") || k == std::ssize(pivots)) continue;
      const double unit = name.ends_with("variance") ? targets[p].variance : 1;
      values.set(owned_by(latent_name(k), name), Vector(found[p].values.get<Vector>(name) / unit));
    }
  }
  return values;
}

}  // namespace

void find_mixed_start(StartRequest& request, std::optional<Index> latents) {
  const Index count = std::ssize(request.spec.mixed);
  const std::vector<FoundStart> found = search_each(request);
  request.found =
      request.context.team.from_leader([&] { return start_from(request, found, latents); });
  request.spec.features = found[0].features;
  request.spec.design.latents = request.found.get<Vector>("mixing").size() / count;
}

}  // namespace shardgp
