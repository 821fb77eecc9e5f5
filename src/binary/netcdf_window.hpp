#pragma once

#include "binary/netcdf_layout.hpp"

namespace shardgp::nc {

/// A block of cells, with a range along each axis or dimension.
using Box = std::vector<RowRange>;

/// Returns the largest box of the grid that starts at the first of `rows`, and whose cells are
/// consecutive rows among them.
Box leading_box(const Dimensions& axes, RowRange rows);
Index cells_in(const Box& box);
/// Returns the sum of `start` and of position · step over all axes, for each cell of a box in turn.
/// Positions are counted from the box's corner.
std::vector<Index> walk(const Box& box, Index start, std::span<const Index> steps);

/// The part of a variable that is in memory. A compressed chunk can only be unpacked whole, and it
/// may hold cells of rows that lie far apart. So a window reads ahead, as far as the chunks reach
/// or its limit allows.
class Window {
 public:
  Window(const Handle& file, const Supplier& supplier, std::size_t grid_axes);

  /// Returns whether the window would gain from more than the least amount of memory.
  [[nodiscard]] bool is_demanding() const;
  /// Moves the window over a box of the grid, unless it is there, and returns the index in `cells`
  /// of each of the box's cells in one column of the variable.
  std::vector<Index> cover(const Box& box, Index column, Index most_bytes);
  [[nodiscard]] const StoredCells& cells() const { return cells_; }

 private:
  void move_to(Box wanted, Index most_bytes);
  void load(const Box& box);
  void check_read(int status) const;

  const Handle& file_;
  const Supplier& supplier_;
  int group_;
  std::vector<std::size_t> order_;  // the dimensions, from the one that varies fastest in the table
  std::vector<std::size_t> chunk_;
  double useful_cells_ = 0;
  Box box_;
  StoredCells cells_;
};

}  // namespace shardgp::nc
