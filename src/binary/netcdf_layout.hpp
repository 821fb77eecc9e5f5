#pragma once

#include "binary/netcdf_variables.hpp"

namespace shardgp::nc {

/// A variable that supplies columns of the table.
struct Supplier {
  Variable variable;
  /// For each of its dimensions, the axis of the grid along which it runs. The last dimension of a
  /// matrix has no entry, because it runs across the columns.
  std::vector<std::size_t> axes;
  Index width = 1;
};

struct Column : BinaryColumn {
  std::optional<std::size_t> supplier;  ///< empty if the column counts along an axis
  Index position = 0;                   ///< the column of the matrix, or else the axis
};

/// The table in a NetCDF file. It has one row for each cell of a grid, whose last axis varies
/// fastest. A plain table is a grid with one axis.
struct Layout {
  Dimensions axes;
  Index rows = 1;
  std::vector<Supplier> suppliers;
  std::vector<Column> columns;
  Omissions omissions;
};

/// Chooses the grid and the columns by the rules in docs/binary-tables.md. `wanted` names the
/// variables or groups to use; if it is empty, all are used.
Layout plan_table(const Path& path, std::vector<Variable> variables, const Names& wanted);

}  // namespace shardgp::nc
