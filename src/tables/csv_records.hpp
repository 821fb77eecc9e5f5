#pragma once

#include <vector>

#include "files/file.hpp"

/// The lexical level of a text table: lines, records and cells.
namespace shardgp::csv {

constexpr Index longest_record = Index{1} << 22;

struct Syntax {
  char delimiter = ',';  ///< ' ' stands for any run of spaces and tabs
  char newline = '\n';
};

/// Reads the lines of a file from a given byte offset on, without their line endings.
class Lines {
 public:
  Lines(const Path& path, char newline, Index offset);

  /// Reads the next line, or returns false at the end of the file. `line` is valid until the next
  /// call.
  bool next(std::string_view& line);
  /// Returns the byte offset of the next line.
  [[nodiscard]] Index offset() const { return buffer_offset_ + begin_; }
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  bool refill();

  Path path_;
  File file_;
  char newline_;
  std::vector<char> buffer_;
  Index buffer_offset_;
  Index begin_ = 0;
  Index end_ = 0;
};

/// Whether a line is a comment, or holds nothing but delimiters.
bool is_filler(std::string_view line, char delimiter);

/// Returns whether `line` ends inside a quoted cell. `open` says whether it starts inside one.
bool ends_in_quotes(std::string_view line, char delimiter, bool open);

/// Reads the records of a file. A record is one line, or several if a quoted cell spans them. Lines
/// for which `is_filler` is true are skipped.
class Records {
 public:
  Records(const Path& path, const Syntax& syntax, Index offset, Index line)
      : lines_(path, syntax.newline, offset), delimiter_(syntax.delimiter), next_line_(line) {}

  bool next(std::string_view& record);
  /// Returns the number of the line on which the last record began, counted from 1.
  [[nodiscard]] Index line() const { return line_; }

 private:
  Lines lines_;
  char delimiter_;
  Index next_line_;
  Index line_ = 0;
  std::string joined_;
};

/// Splits a record into trimmed cells, without their outer quotes. It stops at `most` cells.
void split(std::string_view record, char delimiter, std::size_t most,
           std::vector<std::string_view>& cells);

}  // namespace shardgp::csv
