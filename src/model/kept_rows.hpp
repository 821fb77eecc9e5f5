#pragma once

#include "model/gp.hpp"
#include "spatial/regions.hpp"

namespace shardgp {

/// Puts rows into the form in which a nearest-neighbour GP keeps them, in the model's units. A row
/// has its d features, its key, and its target less any offset. Its known noise variance and its
/// weight follow if the table has either.
///
/// The keys put the rows into a random order. Each depends only on the seed and on the row's number
/// among the training rows, and no two are equal.
class RowCoder {
 public:
  static constexpr double key_limit = 0x1p52;  ///< The keys are spread evenly below this.

  RowCoder(Specification spec, TargetColumns training, std::uint64_t seed);

  [[nodiscard]] Index width() const { return width_; }
  /// Returns one column for each row. If the rows have no target, it is 0.
  [[nodiscard]] Matrix encode(const Chunk& rows, TargetColumns placement) const;

 private:
  [[nodiscard]] double key_of(Index row) const;

  Specification spec_;
  Index width_;
  std::array<std::uint64_t, 2> shuffle_;
};

/// The training rows of one target of a nearest-neighbour GP.
class KeptRows {
 public:
  RowCoder coder;
  Regions regions;
};

/// Returns the metric in which a row's neighbours are sought. Each feature is divided by the
/// shortest lengthscale that the kernel has for it.
Vector neighbour_metric(const Gp& gp, const Vector& values);

}  // namespace shardgp
