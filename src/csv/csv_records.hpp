#pragma once

#include <vector>

#include "csv/text_bytes.hpp"

/// The lexical level of a text table: lines, records and cells.
namespace shardgp::csv {

constexpr Index longest_record = Index{1} << 22;

struct Syntax {
  char delimiter = ',';  ///< ' ' stands for any run of spaces and tabs
  char newline = '\n';
  /// The character that starts a comment, or 0 for none. If it is not given, # and % both do,
  /// unless the line looks like a row.
  std::optional<char> comment = {};
  /// Which columns hold numbers. It is empty until the layout is known.
  std::vector<bool> numeric = {};
};

enum class LineKind {
  record,
  blank,
  empty_row,  ///< delimiters and quotes, with nothing between them
  comment,
  doubtful,  ///< either a comment, or a row whose first cell starts with #
};

/// Returns what a line is, given that it does not start inside a quoted cell.
LineKind kind_of_line(std::string_view line, const Syntax& syntax);

/// Reads the lines of a file from a given byte offset on, without their line endings.
class Lines {
 public:
  Lines(TextBytes& text, char newline, Index offset);

  /// Reads the next line, or returns false at the end of the file. `line` is valid until the next
  /// call.
  bool next(std::string_view& line);
  /// Returns the byte offset of the next line.
  [[nodiscard]] Index offset() const { return buffer_offset_ + begin_; }
  /// Returns false if the last line certainly has no quotation mark. Most files have none at all.
  [[nodiscard]] bool may_have_quotes() const { return buffer_has_quotes_; }
  [[nodiscard]] const Path& path() const { return text_.path(); }

 private:
  bool refill();

  TextBytes& text_;
  char newline_;
  std::vector<char> buffer_;
  Index buffer_offset_;
  Index begin_ = 0;
  Index end_ = 0;
  bool buffer_has_quotes_ = false;
};

/// Returns whether `line` ends inside a quoted cell. `open` says whether it starts inside one.
bool ends_in_quotes(std::string_view line, char delimiter, bool open);

/// Reads the records of a file. A record is one line, or several if a quoted cell spans them.
/// Comments and blank lines are skipped, and so are empty rows unless `keeps_empty_rows` is set.
class Records {
 public:
  Records(TextBytes& text, const Syntax& syntax, bool keeps_empty_rows, Index offset, Index line)
      : lines_(text, syntax.newline, offset),
        syntax_(syntax),
        keeps_empty_rows_(keeps_empty_rows),
        next_line_(line) {}

  /// Reads the next record, or returns false at the end of the file. An empty row has no text.
  bool next(std::string_view& record);
  /// Returns the number of the line on which the last record began, counted from 1.
  [[nodiscard]] Index line() const { return line_; }

 private:
  Lines lines_;
  const Syntax& syntax_;
  bool keeps_empty_rows_;
  Index next_line_;
  Index line_ = 0;
  std::string joined_;
};

/// Splits a record into trimmed cells, without their outer quotes. It stops at `most` cells.
void split(std::string_view record, char delimiter, std::size_t most,
           std::vector<std::string_view>& cells);

}  // namespace shardgp::csv
