#pragma once

#include <span>

#include "core/rows.hpp"
#include "files/file.hpp"
#include "sources/cells.hpp"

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
  Names datasets = {};               ///< the datasets or groups to read from an HDF5 or NetCDF file
  std::optional<char> comment = {};  ///< the character that starts a comment line; 0 means none
  Index skip_rows = 0;               ///< lines to leave out at the start of a text file
  Index skip_footer = 0;             ///< and at its end
  std::string encoding = {};         ///< as iconv names it; empty means UTF-8
  std::string date_format = {};      ///< as for strptime; empty means ISO 8601
  /// Whether a row of empty cells between rows of data counts as a row, so that an output lines up
  /// with its input. All its cells are then read as NaN, even in a field without `gaps`.
  bool keeps_empty_rows = false;
  /// Whether the table is a list of settings, whose columns mix words and numbers. A row of words
  /// below the header is then no row of units, and a row may leave out empty cells at its end.
  bool lists_settings = false;
};

/// A column to read.
struct Field {
  std::size_t column = 0;
  bool label = false;  ///< its cells may be words
  bool gaps = false;   ///< a missing value is read as NaN instead of causing an error
  bool time = false;   ///< its cells are dates
  /// For a `label` that is only copied: a cell of text is read as a word, exactly as it is written,
  /// even if it spells a number, a date or a missing value.
  bool verbatim = false;
};

/// A column that a file has, but that cannot be read.
struct UnreadableColumn {
  std::string name;
  std::string cause;     ///< completes "it cannot be read, because …", and gives a remedy if any
  bool is_last = false;  ///< whether it might be the file's last column, and so the default target
};

/// What a file holds besides the rows and columns that are read.
struct Omissions {
  Names notices;  ///< whole sentences that count and name the skipped lines and datasets
  Names
      warnings;  ///< clauses about rows that are read but may not be data, such as a row of totals
  std::vector<UnreadableColumn> unreadable;
};

/// One file of a table.
class Source {
 public:
  Source(Path path, const ReadOptions& reading)
      : path_(std::move(path)),
        named_marks_(reading.missing),
        missing_(reading.missing),
        date_format_(reading.date_format) {}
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
  /// Returns whether a column is stored in float32, so that marks for missing values are rounded.
  [[nodiscard]] virtual bool holds_float32(std::size_t /*column*/) const { return false; }
  /// The unreadable columns are known from the start, and the rest once the rows are counted.
  [[nodiscard]] virtual Omissions omissions() const { return {}; }
  /// Returns a short description of how the file is read.
  [[nodiscard]] virtual std::string format() const = 0;
  [[nodiscard]] virtual Index rows() const = 0;
  /// Returns the rows that this rank holds, if each rank has only some of them.
  [[nodiscard]] virtual std::optional<RowRange> held() const { return {}; }

  /// Fills `out` (fields × count) with the rows from `first` on. No value is infinite.
  virtual void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) = 0;
  /// Returns the location of a row for use in a message, such as "train.csv, line 7".
  virtual std::string locate(Index row) = 0;
  /// Replaces the marks for missing values, as `ReadOptions::missing` gives them, for later reads.
  void set_marks(const Names& marks) {
    named_marks_ = marks;
    column_marks_.clear();
  }
  /// Closes the file. The next read opens it again.
  virtual void close() {}

 protected:
  // These two methods return a cell's value, or throw if the cell is not valid for the field.
  double take_number(const Field& field, Index row, double number) {
    if (std::isfinite(number) && !field.time &&
        (named_marks_.empty() || !missing_in(field.column).has(number)))
      return number;
    return take_odd_number(field, row, number);
  }
  double take_word(const Field& field, Index row, const std::string& word, LabelCodes& words);

  /// Returns the marks for missing values, without interpreting COLUMN=MARK.
  [[nodiscard]] const MissingMarks& missing() const { return missing_; }
  /// Returns the marks of one column. Call it only once `names` and `holds_float32` are settled.
  const MissingMarks& missing_in(std::size_t column) {
    if (column_marks_.empty()) assign_marks();
    return column_marks_[column];
  }
  [[nodiscard]] const std::string& date_format() const { return date_format_; }
  /// Returns a clause that says how to skip a row, if it lies where a title or a footer might.
  virtual std::string how_to_skip(Index /*row*/) { return {}; }

 private:
  void assign_marks();
  double take_label(const Field& field, const std::string& word, LabelCodes& words) const;
  double take_odd_number(const Field& field, Index row, double number);
  double take_missing(const Field& field, Index row, const std::string& mark);
  [[noreturn]] void refuse(const Field& field, Index row, const std::string& cause);

  Path path_;
  Names named_marks_;
  MissingMarks missing_;
  std::vector<MissingMarks> column_marks_;
  std::string date_format_;
};

}  // namespace shardgp
