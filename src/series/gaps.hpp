#pragma once

#include "core/team.hpp"
#include "data/sampler.hpp"

namespace shardgp::series {

/// Sorted runs of consecutive samples. No two runs overlap or touch.
class Gaps {
 public:
  Gaps() = default;
  /// Sorts the runs, and joins those that overlap or touch.
  explicit Gaps(std::vector<RowRange> runs);

  [[nodiscard]] const std::vector<RowRange>& runs() const { return runs_; }
  /// Returns the runs that overlap `range`, without clipping them to it.
  [[nodiscard]] std::span<const RowRange> within(RowRange range) const;
  /// Returns the parts of `range` that lie in no run.
  [[nodiscard]] std::vector<RowRange> around(RowRange range) const;

 private:
  std::vector<RowRange> runs_;
};

/// Returns the runs that overlap `range`. `runs` must be sorted and disjoint.
std::span<const RowRange> touching(std::span<const RowRange> runs, RowRange range);

/// Returns the intersection of two ranges.
RowRange overlap(RowRange a, RowRange b);

/// Has each rank visit its share of `count` items, at most `size` at a time. Collective.
void share_out(Index count, Index size, Team& team, const std::function<void(RowRange)>& visit);

/// Reads a table of start,length for a series of `samples` samples. Collective.
Gaps read_gaps(const std::string& path, Index samples, Team& team, const Notify& warn);

}  // namespace shardgp::series
