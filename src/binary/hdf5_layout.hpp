#pragma once

#include "binary/hdf5_cells.hpp"

namespace shardgp::h5 {

/// An HDF5 vector, matrix or compound dataset that supplies columns of a table.
struct Dataset {
  std::string path;
  Index rows = 0;
  Index width = 1;
  bool is_matrix = false;
  bool transposed = false;  ///< true for a matrix that MATLAB wrote
};

struct Column : BinaryColumn {
  std::size_t dataset = 0;
  Index position = 0;  ///< the column's index, if the dataset is a matrix or the member an array
  std::string member;  ///< the member's name, if the dataset is a compound
  std::string cause;   ///< why it cannot be read, if it cannot
};

/// Which of a file's datasets make the table, and what their columns are called.
struct Layout {
  std::vector<Dataset> datasets;
  std::vector<Column> columns;  ///< only those that can be read
  Omissions omissions;
};

/// Detects the layout of a file by the rules in docs/binary-tables.md. `wanted` names the datasets
/// or groups to use; if it is empty, all are used.
Layout detect_layout(const Path& path, const Names& wanted);

}  // namespace shardgp::h5
