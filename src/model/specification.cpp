#include "model/specification.hpp"

#include <algorithm>
#include <cmath>

#include "model/sphere.hpp"

namespace shardgp {

void Features::transform(View points) const {
  for (Index c = 0; c < knee.size(); ++c) {
    if (!is_transformed(c)) continue;
    for (double& x : points.row(c)) x = std::asinh((x - origin[c]) / knee[c]);
  }
  const std::vector<Index> place = sphere();
  for (Index i = 0; !place.empty() && i < points.cols(); ++i)
    points(place, i) = on_sphere(points(place, i));
}

void Features::encode(const Eigen::Ref<const Matrix>& points, View out) const {
  out = points;
  transform(out);
  out = (out.colwise() - centre).array().colwise() / scale.array();
}

void Features::pull_back(const Eigen::Ref<const Matrix>& points, Matrix& gradients) const {
  gradients.array().colwise() /= scale.array();
  const std::vector<Index> place = sphere();
  for (Index i = 0; i < points.cols(); ++i) {
    for (Index c = 0; c < knee.size(); ++c) {
      if (is_transformed(c)) gradients(c, i) /= std::hypot(points(c, i) - origin[c], knee[c]);
    }
    if (place.empty()) continue;
    const Eigen::Vector3d by_point = gradients(place, i);
    gradients(place, i) = sphere_jacobian(points(place, i)).transpose() * by_point;
  }
}

Matrix Features::decode(const ConstView& points) const {
  Matrix result = (points * scale.asDiagonal()).rowwise() + centre.transpose();
  for (Index c = 0; c < knee.size(); ++c) {
    if (is_transformed(c)) result.col(c) = origin[c] + knee[c] * result.col(c).array().sinh();
  }
  const std::vector<Index> place = sphere();
  for (Index i = 0; !place.empty() && i < result.rows(); ++i)
    result(i, place) = place_of(result(i, place).transpose()).transpose();
  return result;
}

double Target::encode(double y) const {
  if (labels.empty()) return ((log ? std::log(y) : y) - centre) / scale;
  const auto found = std::find(codes.begin(), codes.end(), y);
  return found == codes.end() ? NAN : static_cast<double>(found - codes.begin());
}

void encode_tile(const Specification& spec, TargetColumns placement, const Chunk& chunk,
                 Index first, Index count, Tile& tile) {
  const Features& features = spec.features;
  const ConstView cells = columns(*chunk.cells, first, count);
  const Index d = features.centre.size();
  features.encode(cells.topRows(d), tile.x.shape(d, count));
  tile.weight.shape(count) = (*chunk.weight).middleRows(first, count);
  if (placement.weight != TargetColumns::absent)
    (*tile.weight).array() *= cells.row(placement.weight).transpose().array();
  tile.number = std::span(chunk.number).subspan(first, count);
  tile.first = first;
  encode_target(spec.target, placement, cells, tile);
}

void encode_target(const Target& target, TargetColumns placement, const ConstView& cells,
                   Tile& tile) {
  const Index count = cells.cols();
  tile.offset.shape(count).setZero();
  if (placement.offset != TargetColumns::absent)
    *tile.offset = cells.row(placement.offset).transpose() / target.scale;
  tile.y.shape(count);
  tile.noise.shape(count);
  for (Index i = 0; i < count; ++i) {
    if (placement.target != TargetColumns::absent)
      tile.y(i) = target.encode(cells(placement.target, i));
    const double noise =
        placement.noise == TargetColumns::absent ? target.typical_noise : cells(placement.noise, i);
    tile.noise(i) = (target.noise_is_sd ? noise * noise : noise) / (target.scale * target.scale);
  }
}

}  // namespace shardgp
