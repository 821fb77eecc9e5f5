#pragma once

#include <map>
#include <mutex>

#include "core/team.hpp"

namespace shardgp {

/// Keeps the rows with the lowest keys among all that any rank or thread offers. Ties go to the
/// lower row number, so the order of the offers does not matter.
class Shortlist {
 public:
  /// It keeps the first `features` columns of up to `size` rows.
  Shortlist(Index size, Index features) : size_(size), features_(features) {}

  /// Offers some rows. Those whose key is +∞ or NaN are passed over.
  void offer(const Chunk& rows, const Vector& keys);

  /// Returns the rows of all ranks in the order of their keys, which are in `weight`. Collective.
  [[nodiscard]] Chunk conclude(Team& team);

 private:
  void keep(double key, Index number, const Eigen::Ref<const Vector>& cells);

  Index size_;
  Index features_;
  std::mutex mutex_;
  std::map<std::pair<double, Index>, Vector> kept_;
};

/// Returns the rows at these positions.
Chunk rows_of(const Chunk& rows, const std::vector<Index>& positions);

/// Returns the rows of `first`, followed by those of `second` that have other numbers.
Chunk united(const Chunk& first, const Chunk& second);

}  // namespace shardgp
