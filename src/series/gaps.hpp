#pragma once

#include "core/team.hpp"
#include "data/sampler.hpp"

namespace shardgp::series {

/// Runs of samples, in order, of which none touches another.
class Gaps {
 public:
  Gaps() = default;
  /// Joins those that overlap or touch.
  explicit Gaps(std::vector<RowRange> runs);

  [[nodiscard]] const std::vector<RowRange>& runs() const { return runs_; }
  /// The runs that have a sample in `range`, whole.
  [[nodiscard]] std::span<const RowRange> within(RowRange range) const;
  /// The parts of `range` that lie in no run.
  [[nodiscard]] std::vector<RowRange> around(RowRange range) const;

 private:
  std::vector<RowRange> runs_;
};

/// Those of some runs, which are in order and apart, that have a sample in `range`.
std::span<const RowRange> touching(std::span<const RowRange> runs, RowRange range);

/// The samples that both have.
RowRange overlap(RowRange a, RowRange b);

/// Has each rank visit its share of `count` things, at most `size` at a time. Collective.
void share_out(Index count, Index size, Team& team, const std::function<void(RowRange)>& visit);

/// Reads a table of start,length for a series of `samples` samples. Collective.
Gaps read_gaps(const std::string& path, Index samples, Team& team, const Notify& warn);

}  // namespace shardgp::series
