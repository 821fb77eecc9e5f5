#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "core/matrix.hpp"
#include "core/text.hpp"

namespace shardgp {

/// Maps a column's text labels to and from the numeric codes that represent them in a chunk. A
/// word's code is its hash, so ranks agree on it without communicating. A numeric label is its own
/// code, unless it is an integer too long for a double, which counts as a word.
class LabelCodes {
 public:
  /// Returns the code of a label, which may be a word or a number. A word has the same code however
  /// its accents are encoded.
  double code(std::string_view label);
  /// Makes `code` return `saved` for a model's class. The two differ in a model that was saved when
  /// accents were not normalised and long integers were rounded.
  void restore(std::string_view label, double saved);
  /// Returns the code of `text` as a word, exactly as it is written, even if it spells a number.
  double word_code(std::string_view text);
  void define(double code, std::string word) { words_[code] = std::move(word); }
  [[nodiscard]] std::string text(double code) const;
  [[nodiscard]] bool is_word(double code) const {
    return !std::isnan(code) && words_.contains(code);
  }

 private:
  double own_code(std::string_view label);

  std::map<double, std::string> words_;
  std::map<double, double> restored_;
  std::set<double> rounded_;  // labels such as 1.2e+18, which stand for the integers that round so
};

/// Returns whether `text` is an integer of at least 2^53, beyond which a double skips integers.
bool is_long_integer(std::string_view text);

/// The cells that mean "no value": empty, NA, NaN and the like, and those that the user names.
class MissingMarks {
 public:
  /// With `float32`, a numeric mark also matches the value to which float32 rounds it.
  explicit MissingMarks(const Names& named = {}, bool float32 = false);

  [[nodiscard]] bool has(std::string_view cell) const;
  [[nodiscard]] bool has(double number) const {
    return std::find(numbers_.begin(), numbers_.end(), number) != numbers_.end();
  }

 private:
  Names words_;
  std::vector<double> numbers_;
};

/// Returns a mark as it would be typed after --missing, in quotes if a shell needs them.
std::string mark_as_typed(const std::string& mark);

struct ColumnMark {
  std::vector<std::size_t> columns;  ///< empty for a mark that applies to all columns
  std::string mark;
};

/// Splits COLUMN=MARK, where COLUMN is a name, a number, a range or a pattern. If that names no
/// column, the whole text is the mark.
ColumnMark split_mark(const std::string& mark, const Names& names, const Names& full_names = {});

/// Returns the marks that apply to each column.
std::vector<Names> marks_by_column(const Names& named, const Names& names,
                                   const Names& full_names = {});

constexpr double seconds_a_day = 86'400;

/// Parses an ISO 8601 date, with optional time and zone, into days since 1970-01-01 00:00 UTC.
std::optional<double> parse_time(std::string_view text);
/// Parses a date as strptime does with `format`, or else as an ISO date. `format` may be empty.
std::optional<double> parse_time_as(std::string_view text, const std::string& format);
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
Content classify(const Names& words, Index numbers, const std::string& date_format = {});

}  // namespace shardgp
