#pragma once

#include "binary/binary_source.hpp"

namespace shardgp {

constexpr std::string_view npy_signature = "\x93NUMPY";

struct NpyColumn : BinaryColumn {
  char kind = 'f';          ///< NumPy's letter for the type
  bool is_swapped = false;  ///< whether its byte order differs from this machine's
  Index bytes = 0;          ///< the size of a cell
  Index offset = 0;         ///< the bytes that come before it in a row
};

/// What the header of a .npy file says. The format is described in NumPy's `numpy.lib.format`.
struct NpyHeader {
  Index start = 0;  ///< the position of the first cell in the file
  Index rows = 0;
  Index row_bytes = 0;
  bool is_by_column = false;  ///< Fortran's order
  bool has_names = false;
  std::vector<NpyColumn> columns;
};

/// Reads the header. Throws if the array is not a table, or if the file is too short to hold it.
NpyHeader read_npy_header(const Path& path);

}  // namespace shardgp
