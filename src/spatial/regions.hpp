#pragma once

#include <memory>

#include "core/context.hpp"
#include "spatial/kd_tree.hpp"

namespace shardgp {

/// The neighbours of some queries. Each neighbour is a column with its row's values, followed by
/// its squared distance.
class Neighbourhoods {
 public:
  /// Makes room for up to `most` neighbours of each query. There are none at first.
  void reset(Index width, Index most, Index queries) {
    most_ = most;
    cells_.shape(width + 1, most * queries);
    counts_.assign(queries, 0);
  }
  /// Returns the neighbours of one query, with the nearest first.
  [[nodiscard]] ConstView of(Index query) const {
    return columns(*cells_, query * most_, counts_[query]);
  }
  /// Returns the place for `count` neighbours of one query.
  View set(Index query, Index count) {
    counts_[query] = count;
    return columns(*cells_, query * most_, count);
  }

 private:
  Index most_ = 0;
  Buffer cells_;
  std::vector<Index> counts_;
};

/// The rows of a table, dealt out to the ranks by region, for exact searches of nearest neighbours.
/// A query goes only to the ranks whose rows can be among its neighbours. The rows are as for a
/// `KdTree`, and no result depends on how they are dealt out.
class Regions {
 public:
  /// Deals out the rows that `own` supplies on each rank. The regions are cut so that they have
  /// equal parts of `sample`, which has one row in each column and is the same on all ranks.
  /// Collective.
  Regions(const LargeTable& own, const Matrix& sample, Vector metric, Team& team);

  /// Returns whether other ranks hold some of the rows.
  [[nodiscard]] bool is_spread() const { return boxes_.cols() > 1; }
  [[nodiscard]] Index total_rows() const { return total_rows_; }
  [[nodiscard]] Index width() const { return tree_->rows().cols(); }
  /// Returns this rank's rows.
  [[nodiscard]] std::shared_ptr<const KdTree> tree() const { return tree_; }

  /// Returns how many queries have neighbourhoods of a few megabytes.
  [[nodiscard]] Index queries_at_a_time(const NeighbourRule& rule) const;

  /// Finds the neighbours of this rank's `queries`, which are columns that start with coordinates
  /// and a key. It may reorder the rows of `tree`. Collective.
  void find(const ConstView& queries, NeighbourRule rule, const Context& context,
            Neighbourhoods& found);

  /// Returns a tree of all the neighbours of this rank's `queries`. For those queries it gives the
  /// same results as a tree of the whole table. Collective.
  [[nodiscard]] KdTree around(const ConstView& queries, const NeighbourRule& rule,
                              const Context& context);

 private:
  // For each rank, the queries to send to it.
  using Routes = std::vector<std::vector<Index>>;

  void search_here(const ConstView& queries, bool has_reach, const NeighbourRule& rule, int threads,
                   Neighbourhoods& found) const;
  void ask(const Routes& routes, const ConstView& queries, const NeighbourRule& rule,
           const Context& context, Neighbourhoods& found);

  std::shared_ptr<KdTree> tree_;
  Matrix boxes_;  // one column for each rank, as `KdTree::box` returns it
  Index total_rows_ = 0;
  Neighbourhoods answers_;
};

}  // namespace shardgp
