#pragma once

#include <array>

#include "files/file.hpp"

namespace shardgp::csv {

/// Counts the lines of one kind, and remembers the first. It can be sent between ranks as bytes.
struct LineTally {
  Index count = 0;
  Index first = 0;
  std::array<char, 64> start{};  ///< the first line's text, cut short and ended by a null

  void add(Index line, std::string_view text);
  /// Adds the lines of a later part of the file, whose numbers are counted from line `base`.
  void append(const LineTally& later, Index base);
  /// Returns the first line's text, as `shown` formats it.
  [[nodiscard]] std::string example() const;
};

/// The lines of a text table that hold neither its names nor its rows.
struct SkippedLines {
  LineTally by_option;  ///< those of --skip-rows
  LineTally title;
  LineTally units;
  LineTally comments;
  LineTally empty_rows;
  LineTally blank;
  LineTally footer;

  /// Returns a sentence that counts and names the lines, or nothing if there are none.
  [[nodiscard]] std::string notice(const Path& path) const;
};

/// Returns whether a row's first word is one such as "Total" or "Mean".
bool is_labelled_as_summary(std::string_view line, char delimiter);

}  // namespace shardgp::csv
