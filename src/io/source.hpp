#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/rows.hpp"
#include "core/text.hpp"
#include "io/file.hpp"

namespace shardgp {

constexpr Index most_columns = 20'000;

/// A column to read.
struct Field {
  std::size_t column = 0;
  bool label = false;     ///< its cells may be words
  bool optional = false;  ///< and then NA, or nothing at all, is a word too
};

/// The words among a column's labels, by the numbers that stand for them in a chunk. A word's
/// number is its hash, so ranks agree on it without talking. A numeric label stands for itself.
class Words {
 public:
  double code(std::string_view word);
  void define(double code, std::string word) { words_[code] = std::move(word); }
  [[nodiscard]] std::string text(double code) const;
  [[nodiscard]] bool is_word(double code) const { return words_.contains(code); }

 private:
  std::map<double, std::string> words_;
};

/// Empty, NA, NaN and the like.
bool marks_missing(std::string_view cell);

/// One file of a table.
class Source {
 public:
  explicit Source(Path path) : path_(std::move(path)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] const Path& path() const { return path_; }
  /// Without a header these are `column1`, `column2`, …. A name may be empty.
  [[nodiscard]] virtual const Names& names() const = 0;
  [[nodiscard]] virtual bool has_header() const { return true; }
  [[nodiscard]] virtual bool holds_words(std::size_t column) const = 0;
  [[nodiscard]] virtual Index rows() const = 0;
  /// Where each rank has only some of the rows, those of this one.
  [[nodiscard]] virtual std::optional<RowRange> held() const { return {}; }

  /// Fills `out` (fields × count) with the rows from `first` on. Every value is finite.
  virtual void read(Index first, std::span<const Field> fields, View out, Words& words) = 0;
  /// Where a row is, for a message: "train.csv, line 7".
  virtual std::string locate(Index row) = 0;
  /// Lets go of the file until the next read.
  virtual void close() = 0;

 protected:
  /// The error for a cell that is missing, infinite or not a number.
  [[noreturn]] void refuse_cell(const std::string& place, std::size_t column,
                                std::string_view cell) const;

 private:
  Path path_;
};

}  // namespace shardgp
