#include "decisions/known_rows.hpp"

#include <cassert>
#include <numeric>

namespace shardgp {

Chunk known_rows(const LoadedModel& model, std::size_t target) {
  const Index features = model.spec().features.scale.size();
  const FittedGp& fitted = model.gps()[model.is_correlated() ? 0 : target].fitted;
  const LargeTable* kept = model.training_rows.get();
  assert(kept != nullptr || !model.fingerprint);
  Chunk rows;
  rows.shape(features, kept != nullptr ? kept->rows : fitted.gp->first().m);
  if (kept != nullptr) {
    *rows.cells = kept->read({0, kept->rows}).topRows(features);
  } else {
    *rows.cells = fitted.gp->inducing_inputs(fitted.state).transpose();
  }
  (*rows.weight).setOnes();
  std::iota(rows.number.begin(), rows.number.end(), 0);
  return rows;
}

Chunk rows_within(const InputSpace& space, const Chunk& rows) {
  constexpr Index most_rows = 4096;
  std::vector<Index> inside;
  for (Index i = 0; i < rows.count(); ++i) {
    if (space.contains(rows, i)) inside.push_back(i);
  }
  Matrix points(space.size(), std::min(most_rows, std::ssize(inside)));
  for (Index j = 0; j < points.cols(); ++j)
    points.col(j) = space.point_of(rows, inside[j * std::ssize(inside) / points.cols()]);
  return space.rows_at(points);
}

}  // namespace shardgp
