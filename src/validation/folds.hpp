#pragma once

#include "core/context.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// A division of a table's rows into folds. It depends on the seed, but not on the ranks.
class Folds {
 public:
  static constexpr Index most = 1000;

  /// Deals the rows out to `count` folds, so that each fold is spread evenly over the table.
  static Folds of_rows(const Table& table, Index count, const Context& context);
  /// Keeps rows with the same value in `column` together, in folds of nearly equal size. Without a
  /// `count`, each group is a fold. Collective.
  static Folds of_groups(Table& table, std::size_t column, std::optional<Index> count,
                         const Context& context);

  [[nodiscard]] Index count() const { return count_; }
  /// Returns the fold of a row in this rank's share of the table.
  [[nodiscard]] Index of(Index row) const { return folds_[row - first_row_]; }

 private:
  Folds(Index count, Index first_row) : count_(count), first_row_(first_row) {}

  Index count_;
  Index first_row_;
  std::vector<std::uint16_t> folds_;
};

}  // namespace shardgp
