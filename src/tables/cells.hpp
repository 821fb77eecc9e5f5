#pragma once

#include <map>
#include <optional>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// The words among a column's labels, by the numbers that stand for them in a chunk. A word's
/// number is its hash, so ranks agree on it without talking. A numeric label stands for itself.
class LabelCodes {
 public:
  /// Of a label that is a word or a number.
  double code(std::string_view label);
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

/// An ISO 8601 date, with or without a time and a zone, as days since 1970-01-01 00:00 UTC.
std::optional<double> parse_time(std::string_view text);
/// The inverse, to the second.
std::string time_text(double days);

/// What a column holds.
enum class Content {
  numbers,
  times,
  words,
  levels,   ///< words or numbers that are declared to be categories
  garbled,  ///< numbers or dates in a form that cannot be read safely, such as 5 kg or 01/02/2024
};

/// By the majority of a column's first cells: `words`, and so many `numbers`. One stray cell never
/// decides.
Content classify(const Names& words, Index numbers);

}  // namespace shardgp
