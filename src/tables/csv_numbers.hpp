#pragma once

#include "core/text.hpp"

namespace shardgp::csv {

/// How a text table writes its numbers.
struct Numerals {
  char decimal = '.';
  bool either = false;    ///< nothing says which mark is the decimal one, so both are
  bool declared = false;  ///< the user has said which, so 1,234 or 1.234 can be thousands

  /// Also reads Fortran's `1.0D+03`, a typeset minus sign, and thousands in groups of three.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;
};

/// With either decimal mark.
bool could_be_number(std::string_view cell);

/// What the cells of a table's first rows say. Empty if they are ambiguous, and `doubtful` is then
/// one of them.
std::optional<Numerals> detect_numerals(const Names& cells, char delimiter, std::string& doubtful);

}  // namespace shardgp::csv
