#include "decisions/shortlist.hpp"

#include <set>

namespace shardgp {

void Shortlist::keep(double key, Index number, const Eigen::Ref<const Vector>& cells) {
  const std::pair place(key, number);
  if (std::ssize(kept_) == size_ && place > kept_.rbegin()->first) return;
  kept_.emplace(place, cells);
  if (std::ssize(kept_) > size_) kept_.erase(std::prev(kept_.end()));
}

void Shortlist::offer(const Chunk& rows, const Vector& keys) {
  const std::lock_guard lock(mutex_);
  for (Index i = 0; i < rows.count(); ++i) {
    if (keys[i] < INFINITY) keep(keys[i], rows.number[i], (*rows.cells).col(i).head(features_));
  }
}

Chunk Shortlist::conclude(Team& team) {
  Matrix mine(features_ + 2, std::ssize(kept_));
  for (Index i = 0; const auto& [place, cells] : kept_)
    mine.col(i++) << place.first, static_cast<double>(place.second), cells;
  const Matrix all = matrix_from_bytes(team.concatenate(std::string(bytes_of(mine))), mine.rows());
  for (const auto row : all.colwise())
    keep(row[0], static_cast<Index>(row[1]), row.tail(features_));
  Chunk rows;
  rows.shape(features_, std::ssize(kept_));
  for (Index i = 0; const auto& [place, cells] : kept_) {
    std::tie(rows.weight(i), rows.number[i]) = place;
    (*rows.cells).col(i++) = cells;
  }
  return rows;
}

Chunk rows_of(const Chunk& rows, const std::vector<Index>& positions) {
  Chunk some;
  some.shape((*rows.cells).rows(), std::ssize(positions));
  *some.cells = (*rows.cells)(Eigen::indexing::all, positions);
  (*some.weight).setOnes();
  std::ranges::transform(positions, some.number.begin(), [&](Index i) { return rows.number[i]; });
  return some;
}

Chunk united(const Chunk& first, const Chunk& second) {
  Chunk both;
  both.shape((*first.cells).rows(), first.count() + second.count());
  (*both.cells).leftCols(first.count()) = *first.cells;
  (*both.cells).rightCols(second.count()) = *second.cells;
  (*both.weight).setOnes();
  std::ranges::copy(second.number, std::ranges::copy(first.number, both.number.begin()).out);
  std::set<Index> seen;
  both.keep([&](Index i) { return seen.insert(both.number[i]).second; });
  return both;
}

}  // namespace shardgp
