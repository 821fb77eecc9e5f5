#pragma once

#include "files/hdf5.hpp"
#include "tables/source.hpp"

namespace shardgp::h5 {

/// An HDF5 vector, matrix or compound dataset that supplies columns of a table.
struct Dataset {
  std::string path;
  Index rows = 0;
  Index width = 1;
  bool is_matrix = false;
  bool transposed = false;  ///< true for a matrix that MATLAB wrote
  // NetCDF's conventions: `fills` mark missing values, and a stored x means x · scale + offset.
  std::vector<double> fills;
  double scale = 1;
  double offset = 0;
};

struct Column {
  std::string name;
  std::string full_name;  ///< the name including the dataset's path
  std::size_t dataset = 0;
  Index position = 0;  ///< the column's index, if the dataset is a matrix
  std::string member;  ///< the member's name, if the dataset is a compound
  bool is_text = false;
};

/// Which of a file's datasets make the table, and what their columns are called.
struct Layout {
  std::vector<Dataset> datasets;
  std::vector<Column> columns;
};

/// Detects the layout of a file by the rules in docs/tables.md. `wanted` names the datasets or
/// groups to use; if it is empty, all are used.
Layout detect_layout(const Path& path, const Names& wanted);

}  // namespace shardgp::h5
