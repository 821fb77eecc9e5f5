#pragma once

#include "writers/table_writer.hpp"

namespace shardgp {

/// A writer for a binary format that stores each column as a vector of its own.
class ColumnWriter : public TableWriter {
 public:
  ColumnWriter(Path path, std::vector<OutputColumn> columns)
      : path_(std::move(path)), columns_(std::move(columns)) {}

  /// The bytes are the number of rows, and then each column in turn: its doubles, or its texts with
  /// a zero byte after each.
  [[nodiscard]] std::string encode(const ConstView& cells) const final;
  void append(std::string_view encoded) final;

 protected:
  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const std::vector<OutputColumn>& columns() const { return columns_; }

 private:
  /// `cells` is an array of doubles or, for a column of text, of pointers to C strings.
  virtual void write_column(std::size_t column, RowRange rows, const void* cells) = 0;

  Path path_;
  std::vector<OutputColumn> columns_;
  Index rows_ = 0;
};

std::unique_ptr<TableWriter> hdf5_writer(const Path& path, std::vector<OutputColumn> columns);
std::unique_ptr<TableWriter> netcdf_writer(const Path& path, std::vector<OutputColumn> columns);

}  // namespace shardgp
