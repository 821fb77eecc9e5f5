#pragma once

#include "binary/binary_source.hpp"
#include "files/hdf5.hpp"

namespace shardgp::h5 {

/// The type of a dataset, or of a member of its records.
struct CellType {
  /// `member_name` is empty for the type of the dataset itself.
  CellType(hid_t dataset, std::string member_name);

  std::string member;
  Handle element;  ///< the type of one cell
  Shape array;     ///< the shape of the cells in each element of the dataset, if there are several
  std::optional<Storage> storage;  ///< empty unless a cell is a number or a text

  [[nodiscard]] Index count() const;
};

/// Reads a selection of a dataset. `extent` is the shape of the selection.
StoredCells read_cells(hid_t dataset, const CellType& type, hid_t selection, const Shape& extent);
/// Reads a short vector of texts or numbers as texts. The result is empty for any other dataset.
Names read_names(hid_t file, const std::string& path, const std::string& member = "");

/// Returns the text of an attribute, or an empty text.
std::string attribute(hid_t object, const std::string& name);
/// Returns whether a dataset only stands for a NetCDF dimension, and has no values.
bool is_bare_dimension(hid_t dataset);
/// The result refers to `object`, which must stay open.
Attributes attributes_of(hid_t object);

}  // namespace shardgp::h5
