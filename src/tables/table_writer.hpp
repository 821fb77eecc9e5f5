#pragma once

#include <memory>
#include <vector>

#include "tables/source.hpp"

namespace shardgp {

struct OutputColumn {
  std::string name;
  const LabelCodes* words = nullptr;  ///< set for a column of text
};

/// Streams a table into a file, which appears under its name only once it is whole. NaN stands
/// for a missing value.
class TableWriter {
 public:
  /// HDF5 for the endings .h5, .hdf5 and .hdf, and otherwise CSV. Nothing is written yet.
  static std::unique_ptr<TableWriter> to(const Path& path, std::vector<OutputColumn> columns);

  TableWriter() = default;
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  virtual ~TableWriter() = default;

  /// Rows (columns × count) as the bytes that `append` takes. This is the slow part of writing
  /// text, and any rank can do it.
  [[nodiscard]] virtual std::string encode(const ConstView& cells) const = 0;

  // One rank calls these, in this order.
  virtual void open() = 0;
  virtual void append(std::string_view encoded) = 0;
  virtual void commit() = 0;
};

/// Text as a CSV cell: quoted where needed, and never a formula to a spreadsheet.
std::string csv_cell(std::string_view text);

}  // namespace shardgp
