#pragma once

#include <cmath>
#include <utility>

#include "core/rows.hpp"

namespace shardgp {

/// Which rows may be a query's neighbours.
enum class Candidates {
  all,
  earlier,  ///< those whose keys are below the query's
  others,   ///< those whose keys differ from the query's
  beyond    ///< those beyond a squared distance, which the query has in place of its key
};

/// What to search for. The squared distance between x and z is Σₖ (metricₖ (xₖ − zₖ))².
struct NeighbourRule {
  Index count = 0;
  Candidates candidates = Candidates::all;
  Vector metric;
};

struct Neighbour {
  double distance;  ///< squared
  double key;
  Index position;  ///< in the tree's rows

  /// Of two rows at the same distance, the one with the lower key is the nearer.
  bool operator<(const Neighbour& other) const {
    return distance < other.distance || (distance == other.distance && key < other.key);
  }
};

/// A k-d tree for exact searches of nearest neighbours. Each row has its coordinates, then a key
/// that no other row has, and then any other values.
///
/// The metric belongs to each search, and the results never depend on the shape of the tree. Each
/// node knows its lowest key, so that a search stays fast among few earlier rows or many
/// duplicates.
class KdTree {
 public:
  /// `rows` is count × width, and is reordered in place. The tree is shaped for `metric`, and a
  /// leaf has at most `leaf_rows`.
  KdTree(Matrix rows, const Vector& metric, Index leaf_rows = most_leaf_rows);

  /// Shapes the tree again if searches with `metric` would otherwise be slow.
  void suit(const Vector& metric);

  /// Returns the rows in the order of the leaves, so that nearby rows tend to be close together.
  [[nodiscard]] const Matrix& rows() const { return rows_; }
  [[nodiscard]] Index dims() const { return shaped_for_.size(); }
  /// Returns the lowest coordinates and then the highest. Without rows they are all infinite.
  [[nodiscard]] Vector box() const { return Vector::Map(boxes_.data(), 2 * dims()); }

  /// Sets `found` to the neighbours of `query`, which has coordinates and a key, in no
  /// particular order. Rows at a squared distance above `reach` are left out.
  void nearest(const double* query, const NeighbourRule& rule, std::vector<Neighbour>& found,
               double reach = INFINITY) const;

 private:
  static constexpr Index most_leaf_rows = 128;

  struct Node {
    RowRange rows;
    Index children = 0;  // the first of two, or 0 for a leaf
    double least_key = INFINITY;
  };
  class Walk;

  void build(const Vector& metric);
  void grow(Index node);
  Index partition(RowRange range);

  Matrix rows_;
  Vector shaped_for_;
  Index leaf_rows_;
  std::vector<Node> nodes_;
  std::vector<double> boxes_;  // for each node, as `box` returns it
};

/// Returns the squared distance from `point` to a box. It is rounded like the distances of rows, so
/// it never exceeds that of a row in the box.
double distance_to_box(const double* box, const double* point, const Vector& metric);

/// A cut through one coordinate. It separates equal coordinates by their keys.
struct Cut {
  Index dim = 0;
  std::pair<double, double> limit = {INFINITY, 0};  ///< a coordinate and a key

  /// Makes the cut through the widest coordinate of `sample`, which has one row in each column,
  /// that has `below` of those rows below it.
  static Cut through(const ConstView& sample, Index below, const Vector& metric);

  [[nodiscard]] bool is_below(double coordinate, double key) const {
    return coordinate < limit.first || (coordinate == limit.first && key < limit.second);
  }
};

}  // namespace shardgp
