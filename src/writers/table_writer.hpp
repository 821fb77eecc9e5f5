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

/// One input of a regular grid. The first axis varies fastest from row to row.
struct GridAxis {
  std::string name;
  Vector values;           ///< There is only one if the input is held fixed.
  std::string units = {};  ///< As the CF conventions write them, if they are known.
  std::string level = {};  ///< For a category, this takes the place of the one value.
};

/// Streams a table into a file, which appears under its name only once it is complete. NaN stands
/// for a missing value.
class TableWriter {
 public:
  /// Makes a writer for the format that the path's extension names: HDF5, NetCDF, compressed CSV or
  /// else CSV. It warns if the extension names another known format. Nothing is written yet.
  static std::unique_ptr<TableWriter> to(const Path& path, std::vector<OutputColumn> columns,
                                         const Notify& warn);

  /// Makes a writer of NetCDF, in which each column is a field on a grid.
  static std::unique_ptr<TableWriter> on_grid(const Path& path, std::vector<OutputColumn> columns,
                                              std::vector<GridAxis> axes);

  /// Returns whether the path's extension names NetCDF.
  static bool is_netcdf(const Path& path);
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
