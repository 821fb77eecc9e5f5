#pragma once

#include "core/exact_sums.hpp"
#include "methods/method.hpp"
#include "model/kept_rows.hpp"
#include "model/local_gp.hpp"

namespace shardgp {

/// The mean scores of some predictions, in the model's units. Lower is better.
struct SampleScores {
  double nlpd;
  double squared_error;   ///< as a share of the target's variance
  double nlpd_with_half;  ///< with only the nearer half of the neighbours
};

/// Adds one row's terms to the sums. The row is an observation, on whose neighbours the `LocalGp`
/// is conditioned. Those are in order of distance.
using RowScorer = std::function<void(LocalGp&, const ConstView& neighbours, ExactSums&)>;

/// A sample of the training rows, on which a nearest-neighbour GP makes its choices. Each row has
/// its neighbours in the whole table, and no result depends on the number of ranks. The constructor
/// and all methods are collective.
class NeighbourSample {
 public:
  NeighbourSample(const Shard& shard, TargetColumns columns, KeptRows& kept, Index count,
                  const Context& context, std::uint64_t substream);

  /// Returns this rank's rows, in the form of a `RowCoder`.
  [[nodiscard]] const Matrix& rows() const { return rows_; }
  [[nodiscard]] double count() const { return static_cast<double>(count_); }

  /// Returns the scores of each row's prediction from all other rows.
  [[nodiscard]] SampleScores left_out(const Gp& gp, const ModelState& at, Index neighbours) const;
  /// The same, but with a gap around each row. The gaps hide between one row and a few thousand,
  /// and are round under `metric`.
  [[nodiscard]] SampleScores in_gaps(const Gp& gp, const ModelState& at, Index neighbours,
                                     const Vector& metric) const;
  /// Returns the means of `count` terms of each row's prediction from all other rows.
  [[nodiscard]] Vector left_out_means(const Gp& gp, const ModelState& at, Index neighbours,
                                      Index count, const RowScorer& scorer) const;

 private:
  [[nodiscard]] Vector means(const Gp& gp, const ModelState& at, const Matrix& queries,
                             const NeighbourRule& rule, Index count, const RowScorer& scorer) const;

  Regions& regions_;
  Context context_;
  Index count_;
  Matrix rows_;
};

}  // namespace shardgp
