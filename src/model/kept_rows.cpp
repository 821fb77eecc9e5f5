#include "model/kept_rows.hpp"

#include <numeric>

namespace shardgp {
namespace {

// `features` are those that `kernel` acts on.
void add_to_metric(const KernelDescription& kernel, std::vector<Index> features, const Gp& gp,
                   const Vector& values, Vector& metric) {
  using enum KernelDescription::Kind;
  if (kernel.kind == on_columns) {
    std::vector<Index> chosen;
    for (const Index c : kernel.columns) chosen.push_back(features[c]);
    features = std::move(chosen);
  }
  for (const KernelDescription& part : kernel.parts)
    add_to_metric(part, features, gp, values, metric);
  const bool decays =
      kernel.kind == rbf || kernel.kind == matern || kernel.kind == rational_quadratic;
  if (!decays && kernel.kind != periodic && kernel.kind != cosine && kernel.kind != polynomial)
    return;
  for (Index k = 0; k < std::ssize(features); ++k) {
    // A cycle or a trend has no range, so it counts as a lengthscale of a few standard deviations.
    const double length = decays ? kernel.lengthscale.of(values)[k % kernel.lengthscale.size]
                                 : 3 * gp.spec().features.spread[features[k]];
    metric[features[k]] = std::max(metric[features[k]], 1 / std::max(length, 1e-50));
  }
}

}  // namespace

RowCoder::RowCoder(Specification spec, TargetColumns training, std::uint64_t seed)
    : spec_(std::move(spec)),
      width_(spec_.features.scale.size() + 2),
      shuffle_(KeyedRandom(seed, Stream::ordering).bits(0)) {
  if (training.noise != TargetColumns::absent || training.weight != TargetColumns::absent)
    width_ += 2;
}

// Each step permutes the integers of 52 bits, all of which float64 holds exactly.
double RowCoder::key_of(Index row) const {
  constexpr std::uint64_t mask = (std::uint64_t{1} << 52U) - 1;
  auto key = static_cast<std::uint64_t>(row);
  for (const std::uint64_t shift : {shuffle_[0], shuffle_[1], shuffle_[0]}) {
    key = ((key + shift) * 0x9E3779B97F4A7C15) & mask;
    key ^= key >> 26U;
  }
  return static_cast<double>(key);
}

Matrix RowCoder::encode(const Chunk& rows, TargetColumns placement) const {
  Matrix out = Matrix::Zero(width_, rows.count());
  if (rows.count() == 0) return out;
  const Index d = spec_.features.scale.size();
  Tile tile;
  encode_tile(spec_, placement, rows, 0, rows.count(), tile);
  out.topRows(d) = *tile.x;
  for (Index i = 0; i < rows.count(); ++i) {
    out(d, i) = key_of(rows.number[i]);
    if (placement.target != TargetColumns::absent) out(d + 1, i) = tile.y(i) - tile.offset(i);
    if (width_ == d + 2) continue;
    out(d + 2, i) = tile.noise(i);
    out(d + 3, i) = placement.weight == TargetColumns::absent ? 1 : rows.cells(placement.weight, i);
  }
  return out;
}

Vector neighbour_metric(const Gp& gp, const Vector& values) {
  std::vector<Index> features(gp.first().d);
  std::iota(features.begin(), features.end(), 0);
  Vector metric = Vector::Zero(gp.first().d);
  add_to_metric(gp.first().kernel->describe(), features, gp, values, metric);
  return metric;
}

}  // namespace shardgp
