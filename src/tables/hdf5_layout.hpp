#pragma once

#include "files/hdf5.hpp"
#include "tables/source.hpp"

namespace shardgp::h5 {

/// A vector, a matrix or a compound table, as part of a table.
struct Dataset {
  std::string path;
  Index rows = 0;
  Index width = 1;
  bool is_matrix = false;
  bool transposed = false;  ///< as MATLAB stores them
  // NetCDF's conventions
  std::vector<double> fills;
  double scale = 1;
  double offset = 0;
};

struct Column {
  std::string name;
  std::string full_name;  ///< with the dataset's path
  std::size_t dataset = 0;
  Index position = 0;  ///< in a matrix
  std::string member;  ///< of a compound
  bool is_text = false;
};

/// Which of a file's datasets make the table, and what their columns are called.
struct Layout {
  std::vector<Dataset> datasets;
  std::vector<Column> columns;
};

/// docs/tables.md gives the rules. `wanted` are datasets or groups, or empty for all.
Layout detect_layout(const Path& path, const Names& wanted);

}  // namespace shardgp::h5
