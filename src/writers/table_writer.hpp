#pragma once

#include <memory>
#include <vector>

#include "core/errors.hpp"
#include "sources/source.hpp"

namespace shardgp {

struct OutputColumn {
  std::string name;
  const LabelCodes* words = nullptr;  ///< set for a column of text

  /// Returns the text of a cell in a column of text. It is empty for a missing value.
  [[nodiscard]] std::string text(double code) const {
    return std::isnan(code) ? "" : words->text(code);
  }
};

/// Streams a table into a file, which appears under its name only once it is complete. NaN stands
/// for a missing value.
class TableWriter {
 public:
  /// Makes a writer for the format that the path's extension names: HDF5, NetCDF, compressed CSV or
  /// else CSV. It warns if the extension names another known format. Nothing is written yet.
  static std::unique_ptr<TableWriter> to(const Path& path, std::vector<OutputColumn> columns,
                                         const Notify& warn);

  /// Returns whether `to` writes text to this path.
  static bool is_text(const Path& path);

  TableWriter() = default;
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  virtual ~TableWriter() = default;

  /// Converts rows (columns × count) to the bytes that `append` takes. This is the slow part of
  /// writing text, and any rank can do it. The bytes include the texts of any words, so only this
  /// call looks at a column's `words`.
  [[nodiscard]] virtual std::string encode(const ConstView& cells) const = 0;

  // One rank calls these three methods, in this order.
  virtual void open() = 0;
  virtual void append(std::string_view encoded) = 0;
  virtual void commit() = 0;
};

/// Formats text as a CSV cell. It adds quotes where needed, and a leading apostrophe where a
/// spreadsheet would take the text for a formula.
std::string csv_cell(std::string_view text);

}  // namespace shardgp
