#pragma once

#include <span>

#include "core/rows.hpp"
#include "files/file.hpp"
#include "tables/cells.hpp"

namespace shardgp {

constexpr Index most_columns = 20'000;
/// How many rows decide a table's layout and its columns' contents.
constexpr Index head_rows = 200;

/// What the user says about how tables are to be read. The rest is worked out.
struct ReadOptions {
  char delimiter = 0;  ///< ' ' stands for any run of spaces and tabs
  char decimal = 0;
  std::optional<Index> header_line = {};  ///< 0 for none
  Names missing = {};
  bool drops_missing = false;
  Names datasets = {};  ///< of an HDF5 file
};

/// A column to read.
struct Field {
  std::size_t column = 0;
  bool label = false;  ///< its cells may be words
  bool gaps = false;   ///< a missing value is NaN, and no error
  bool time = false;   ///< its cells are dates
};

/// One file of a table.
class Source {
 public:
  Source(Path path, const ReadOptions& reading)
      : path_(std::move(path)), missing_(reading.missing) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] const Path& path() const { return path_; }
  /// Without a header these are `column1`, `column2`, …. A name may be empty.
  [[nodiscard]] virtual const Names& names() const = 0;
  /// Longer names that mean the same columns, if there are any.
  [[nodiscard]] virtual Names full_names() const { return {}; }
  [[nodiscard]] virtual bool has_header() const { return true; }
  [[nodiscard]] virtual Content content(std::size_t column) const = 0;
  /// How it is read, in a few words.
  [[nodiscard]] virtual std::string format() const = 0;
  [[nodiscard]] virtual Index rows() const = 0;
  /// Where each rank has only some of the rows, those of this one.
  [[nodiscard]] virtual std::optional<RowRange> held() const { return {}; }

  /// Fills `out` (fields × count) with the rows from `first` on. No value is infinite.
  virtual void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) = 0;
  /// Where a row is, for a message: "train.csv, line 7".
  virtual std::string locate(Index row) = 0;
  /// Lets go of the file until the next read.
  virtual void close() {}

 protected:
  // These two give a cell's value, or refuse it.
  double take_number(const Field& field, Index row, double number) {
    if (std::isfinite(number) && !field.time && !missing_.has(number)) return number;
    return take_odd_number(field, row, number);
  }
  double take_word(const Field& field, Index row, const std::string& word, LabelCodes& words);

  [[nodiscard]] const MissingMarks& missing() const { return missing_; }

 private:
  double take_odd_number(const Field& field, Index row, double number);
  double take_missing(const Field& field, Index row, const std::string& mark);
  [[noreturn]] void refuse(const Field& field, Index row, const std::string& cause);

  Path path_;
  MissingMarks missing_;
};

}  // namespace shardgp
