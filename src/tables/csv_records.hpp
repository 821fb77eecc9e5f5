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

/// The lines of a file from some offset on, without their endings.
class Lines {
 public:
  Lines(const Path& path, char newline, Index offset);

  /// False at the end of the file. `line` lasts until the next call.
  bool next(std::string_view& line);
  /// Of the next line.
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

/// Whether a quoted cell is still open at the end of `line`, given whether one was at its start.
bool ends_in_quotes(std::string_view line, char delimiter, bool open);

/// The records of a file: its lines, without fillers, and joined where a quoted cell spans them.
class Records {
 public:
  Records(const Path& path, const Syntax& syntax, Index offset, Index line)
      : lines_(path, syntax.newline, offset), delimiter_(syntax.delimiter), next_line_(line) {}

  bool next(std::string_view& record);
  /// Where the last record began, counted from 1.
  [[nodiscard]] Index line() const { return line_; }

 private:
  Lines lines_;
  char delimiter_;
  Index next_line_;
  Index line_ = 0;
  std::string joined_;
};

/// Cuts a record into trimmed cells, without their outer quotes. It stops at `most` cells.
void split(std::string_view record, char delimiter, std::size_t most,
           std::vector<std::string_view>& cells);

}  // namespace shardgp::csv
