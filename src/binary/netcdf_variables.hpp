#pragma once

#include "binary/binary_source.hpp"
#include "files/netcdf_file.hpp"

namespace shardgp::nc {

struct Dimension {
  int id = 0;
  std::string name;
  Index length = 0;

  bool operator==(const Dimension& other) const { return id == other.id; }
};
using Dimensions = std::vector<Dimension>;

struct Variable {
  std::string path;  ///< its groups and its name, without a leading slash
  int id = 0;
  Dimensions dimensions;  ///< without the one that runs along the characters of a text
  Index characters = 0;   ///< the length of each text, if the variable is an array of characters
  Coding coding;
  Names column_names;         ///< from the attribute `columns`
  std::string cause;          ///< why it cannot be read, if it cannot
  bool is_auxiliary = false;  ///< another variable lists it among its `coordinates`
  bool is_bounds = false;     ///< it holds the edges of a coordinate's cells

  [[nodiscard]] std::string name() const { return Path(path).filename(); }
  /// Returns whether it has one dimension, and is named after it.
  [[nodiscard]] bool is_coordinate() const {
    return dimensions.size() == 1 && dimensions[0].name == name();
  }
};

/// Lists the variables of all groups, in the file's order.
std::vector<Variable> variables_in(const Handle& file);

/// Returns the identifier of the group that holds a variable.
int group_of(const Handle& file, const Variable& variable);

}  // namespace shardgp::nc
