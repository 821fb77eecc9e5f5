#pragma once

#include <map>
#include <optional>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// Maps a column's text labels to and from the numeric codes that represent them in a chunk. A
/// word's code is its hash, so ranks agree on it without communicating. A numeric label is its own
/// code.
class LabelCodes {
 public:
  /// Returns the code of a label, which may be a word or a number.
  double code(std::string_view label);
  /// Returns the code of `text` as a word, even if it spells a number.
  double word_code(std::string_view text);
  void define(double code, std::string word) { words_[code] = std::move(word); }
  [[nodiscard]] std::string text(double code) const;
  [[nodiscard]] bool is_word(double code) const { return words_.contains(code); }

 private:
  std::map<double, std::string> words_;
};

/// The cells that mean "no value": empty, NA, NaN and the like, and those that the user names.
class MissingMarks {
 public:
  explicit MissingMarks(const Names& named = {});

  [[nodiscard]] bool has(std::string_view cell) const;
  [[nodiscard]] bool has(double number) const {
    return std::find(numbers_.begin(), numbers_.end(), number) != numbers_.end();
  }

 private:
  Names words_;
  std::vector<double> numbers_;
};

constexpr double seconds_a_day = 86'400;

/// Parses an ISO 8601 date, with optional time and zone, into days since 1970-01-01 00:00 UTC.
std::optional<double> parse_time(std::string_view text);
/// Formats days since 1970-01-01 as a date and time, to the second: the inverse of `parse_time`.
std::string time_text(double days);

/// What a column holds.
enum class Content {
  numbers,
  times,
  words,
  levels,   ///< words or numbers that are declared to be categories
  garbled,  ///< numbers or dates in a form that cannot be read safely, such as 5 kg or 01/02/2024
};

/// Decides what a column holds from the majority of its first cells, so that one stray cell never
/// decides. `words` are the cells that are not numbers, and `numbers` counts those that are.
Content classify(const Names& words, Index numbers);

}  // namespace shardgp
