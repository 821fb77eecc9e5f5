#include "decisions/first_design.hpp"

#include <set>

namespace shardgp {
namespace {

Matrix latin_hypercube(Index axes, Index count, RandomSequence& sequence) {
  Matrix points(axes, count);
  const double half = 0.5 / static_cast<double>(count);
  for (Index k = 0; k < axes; ++k) {
    points.row(k).setLinSpaced(half, 1 - half);
    sequence.shuffle(points.row(k));
  }
  return points;
}

// Returns where the points are for measuring distances, as count × features. Two levels are as far
// apart as half of a number's range.
Matrix places_of(const InputSpace& space, const Matrix& points) {
  Matrix places = (*space.rows_at(points).cells).transpose() / std::sqrt(8);
  for (Index k = 0; const Input& input : space.inputs()) {
    if (!input.is_category())
      places.col(input.first) = points.row(k) * (space[k].is_fixed() ? 0 : 1);
    ++k;
  }
  return places;
}

// Returns the sum of the distances from row i to the other rows, each to the power −16.
double crowding(const Matrix& places, Index i) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Constant(places.rows(), 1e-12);
  for (const auto column : places.colwise()) squares += (column.array() - column[i]).square();
  squares[i] = INFINITY;
  return squares.inverse().square().square().square().sum();
}

// Exchanging two rows' values of one input keeps a Latin hypercube.
void push_apart(const InputSpace& space, Matrix& points, RandomSequence& sequence) {
  constexpr Index most_work = 100'000'000;
  const Index count = points.cols();
  Matrix places = places_of(space, points);
  const auto any_below = [&](Index end) { return static_cast<Index>(sequence.bits() % end); };
  for (Index left = std::min(200 * points.size(), most_work / places.size()); left > 0; --left) {
    const Index k = any_below(space.size());
    const Index i = any_below(count);
    const Index j = any_below(count);
    auto own = places.middleCols(space.inputs()[k].first, space.inputs()[k].width());
    const double before = crowding(places, i) + crowding(places, j);
    own.row(i).swap(own.row(j));
    if (crowding(places, i) + crowding(places, j) < before) {
      std::swap(points(k, i), points(k, j));
    } else {
      own.row(i).swap(own.row(j));
    }
  }
}

}  // namespace

Chunk first_design(const InputSpace& space, Index count, std::uint64_t seed) {
  RandomSequence sequence({seed, Stream::decisions}, -1);
  Matrix points = latin_hypercube(space.size(), count, sequence);
  push_apart(space, points, sequence);
  Chunk rows = space.rows_at(points);
  std::set<std::vector<double>> seen;
  rows.keep([&](Index i) {
    const auto cells = (*rows.cells).col(i);
    return seen.emplace(cells.begin(), cells.end()).second;
  });
  return rows;
}

}  // namespace shardgp
