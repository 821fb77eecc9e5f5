#pragma once

#include "binary/hdf5_layout.hpp"

namespace shardgp::h5 {

/// The group in which pandas has stored a frame or a series. Columns of one type share a block. In
/// the fixed format a block is a dataset, and in the table format it is a member of one dataset.
class PandasGroup {
 public:
  /// Returns the outermost group of pandas above a dataset, if there is one.
  static std::optional<PandasGroup> above(hid_t file, const std::string& dataset);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Returns whether a dataset only describes the others, as their names and search trees do.
  [[nodiscard]] bool is_bookkeeping(const std::string& dataset) const;
  /// Returns whether a dataset, or a member of it, holds the labels of the rows.
  [[nodiscard]] bool is_index(const std::string& dataset, const std::string& member) const;
  /// Returns the names of a block's columns, which are empty unless they are plain.
  [[nodiscard]] Names names(const std::string& dataset, const std::string& member) const;
  /// Returns the names of all the columns, in their order.
  [[nodiscard]] Names order() const;
  /// Adds what pandas says about a block's dates, categories and missing values to `column`.
  void describe(hid_t dataset, Column& column) const;

 private:
  PandasGroup(hid_t file, std::string path, std::string type)
      : file_(file), path_(std::move(path)), type_(std::move(type)) {}
  [[nodiscard]] bool is_table() const { return type_.ends_with("_table"); }
  [[nodiscard]] std::string text(const std::string& object, const std::string& name) const;

  hid_t file_;
  std::string path_;
  std::string type_;
};

}  // namespace shardgp::h5
