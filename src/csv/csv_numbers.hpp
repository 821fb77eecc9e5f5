#pragma once

#include "core/text.hpp"

namespace shardgp::csv {

/// How a text table writes its numbers.
struct Numerals {
  char decimal = '.';
  bool either = false;    ///< the decimal mark is unknown, so both are accepted
  bool declared = false;  ///< the user named the decimal mark, so 1,234 or 1.234 can be thousands

  /// Parses a cell as a number. It also accepts Fortran's `1.0D+03`, the Unicode minus sign, and
  /// thousands separators between groups of three digits.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;
};

/// Returns whether the cell parses as a number with either decimal mark.
bool could_be_number(std::string_view cell);

/// Detects the number format from the cells of a table's first rows. If they are ambiguous, it
/// returns nothing and sets `doubtful` to one of the ambiguous cells.
std::optional<Numerals> detect_numerals(const Names& cells, char delimiter, std::string& doubtful);

}  // namespace shardgp::csv
