#pragma once

#include <span>

#include "core/rows.hpp"
#include "files/file.hpp"
#include "tables/cells.hpp"

namespace shardgp {

constexpr Index most_columns = 20'000;
/// The number of leading rows from which a table's layout and column types are detected.
constexpr Index head_rows = 200;

/// The user's options for reading tables. Whatever is not given is detected from the file.
struct ReadOptions {
  char delimiter = 0;  ///< ' ' stands for any run of spaces and tabs
  char decimal = 0;
  std::optional<Index> header_line = {};  ///< counted from 1; 0 means that there is no header
  Names missing = {};
  bool drops_missing = false;
  Names datasets = {};  ///< the datasets or groups to read from an HDF5 file
};

/// A column to read.
struct Field {
  std::size_t column = 0;
  bool label = false;  ///< its cells may be words
  bool gaps = false;   ///< a missing value is read as NaN instead of causing an error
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
  /// Returns the column names, which are `column1`, `column2`, … if there is no header. A name may
  /// be empty.
  [[nodiscard]] virtual const Names& names() const = 0;
  /// Returns longer alternative names for the same columns, such as HDF5 paths, if there are any.
  [[nodiscard]] virtual Names full_names() const { return {}; }
  [[nodiscard]] virtual bool has_header() const { return true; }
  [[nodiscard]] virtual Content content(std::size_t column) const = 0;
  /// Returns a short description of how the file is read.
  [[nodiscard]] virtual std::string format() const = 0;
  [[nodiscard]] virtual Index rows() const = 0;
  /// Returns the rows that this rank holds, if each rank has only some of them.
  [[nodiscard]] virtual std::optional<RowRange> held() const { return {}; }

  /// Fills `out` (fields × count) with the rows from `first` on. No value is infinite.
  virtual void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) = 0;
  /// Returns the location of a row for use in a message, such as "train.csv, line 7".
  virtual std::string locate(Index row) = 0;
  /// Closes the file. The next read opens it again.
  virtual void close() {}

 protected:
  // These two methods return a cell's value, or throw if the cell is not valid for the field.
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
