#include "csv/csv_records.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/errors.hpp"
#include "csv/csv_numbers.hpp"
#include "sources/cells.hpp"

namespace shardgp::csv {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_padding(char c, char delimiter) { return c == ' ' || (c == '\t' && delimiter != '\t'); }

std::size_t skip_padding(std::string_view text, std::size_t at, char delimiter) {
  while (at < text.size() && is_padding(text[at], delimiter)) ++at;
  return at;
}

std::size_t next_delimiter(std::string_view text, std::size_t at, char delimiter) {
  if (delimiter != ' ') return std::min(text.find(delimiter, at), text.size());
  while (at < text.size() && !is_padding(text[at], delimiter)) ++at;
  return at;
}

std::size_t closing_quote(std::string_view text, std::size_t at) {
  while ((at = text.find('"', at)) != npos && text.substr(at).starts_with("\"\"")) at += 2;
  return at;
}

// A spreadsheet's error value in the first column is a bad cell, not a comment.
bool starts_with_error_value(std::string_view line) {
  constexpr std::array errors = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                 "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return line.starts_with(error); });
}

// Returns whether a line that starts with # or % has one cell for each column, with numbers where
// the table has them.
bool is_shaped_like_a_row(std::string_view line, const Syntax& syntax,
                          std::string_view& first_cell) {
  const std::size_t width = syntax.numeric.size();
  std::vector<std::string_view> cells;
  split(line, syntax.delimiter, 2 * width + 1, cells);
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  if (width == 0 || cells.size() != width) return false;
  first_cell = cells[0];
  int expected = 0;
  int numbers = 0;
  int missing = 0;
  for (std::size_t c = 1; c < width; ++c) {
    if (!syntax.numeric[c]) continue;
    ++expected;
    if (could_be_number(cells[c])) {
      ++numbers;
    } else if (MissingMarks().has(cells[c])) {
      ++missing;
    }
  }
  if (expected == 0) return !syntax.numeric[0] || parse_integer(cells[0].substr(1));
  // A spreadsheet pads a comment with empty cells, and a sentence has a number here and there.
  if (numbers == 0) return missing == expected && !syntax.numeric[0] && cells[0].find(' ') == npos;
  return syntax.delimiter != ' ' || 2 * (numbers + missing) > expected;
}

// Returns what a line that starts with # or % is, if the user has not said what starts a comment.
LineKind kind_of_marked_line(std::string_view line, const Syntax& syntax) {
  const bool stands_apart =
      line.size() == 1 || line[1] == ' ' || line[1] == '\t' || line[1] == line[0];
  std::string_view cell;
  if (line[0] == '%') {
    // A name or a level may start with %, as %RH does.
    const bool has_cells = syntax.numeric.size() > 1 && syntax.delimiter != ' ';
    const bool is_row = syntax.numeric.empty()
                            ? !stands_apart && line.find_first_of(",;\t|") != npos
                            : !syntax.numeric[0] && (!stands_apart || has_cells) &&
                                  is_shaped_like_a_row(line, syntax, cell);
    return is_row ? LineKind::record : LineKind::comment;
  }
  if (stands_apart || !is_shaped_like_a_row(line, syntax, cell)) return LineKind::comment;
  // Nothing is named #1.5 or #2024-01-31, so that is a row which has been commented out.
  cell.remove_prefix(1);
  const bool is_value =
      (could_be_number(cell) && cell.find_first_of(".,-") != npos) || parse_time(cell);
  return is_value ? LineKind::comment : LineKind::doubtful;
}

}  // namespace

Lines::Lines(TextBytes& text, char newline, Index offset)
    : text_(text), newline_(newline), buffer_(std::size_t{1} << 16U), buffer_offset_(offset) {}

bool Lines::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  buffer_offset_ += begin_;
  end_ -= std::exchange(begin_, 0);
  if (end_ >= longest_record) {
    fail(Fault::data, "{} has a line of more than {} MiB, at byte {}; is it a table?",
         path().string(), longest_record >> 20, buffer_offset_);
  }
  if (end_ == std::ssize(buffer_)) buffer_.resize(2 * buffer_.size());
  const Index added = text_.read_at(buffer_offset_ + end_, std::span(buffer_).subspan(end_));
  end_ += added;
  buffer_has_quotes_ = std::string_view(buffer_.data(), end_).find('"') != npos;
  return added > 0;
}

bool Lines::next(std::string_view& line) {
  const auto unread = [&] { return std::string_view(buffer_.data() + begin_, end_ - begin_); };
  std::size_t length = 0;
  while ((length = unread().find(newline_)) == npos && refill()) {
  }
  if (begin_ == end_) return false;
  line = unread().substr(0, length);
  begin_ = std::min(end_, begin_ + std::ssize(line) + 1);
  while (line.ends_with('\r') || line.ends_with('\x1A')) line.remove_suffix(1);
  return true;
}

LineKind kind_of_line(std::string_view line, const Syntax& syntax) {
  const char delimiter = syntax.delimiter;
  const std::size_t start = skip_padding(line, 0, delimiter);
  if (start == line.size()) return LineKind::blank;
  const char first = line[start];
  if (first == delimiter || first == '"') {
    const auto content = [&](char c) {
      return c != delimiter && c != ' ' && c != '\t' && c != '"';
    };
    if (std::ranges::none_of(line, content) && !ends_in_quotes(line, delimiter, false))
      return LineKind::empty_row;
  }
  const bool is_marked =
      syntax.comment ? first != 0 && first == *syntax.comment : first == '#' || first == '%';
  if (!is_marked || starts_with_error_value(line.substr(start))) return LineKind::record;
  return syntax.comment ? LineKind::comment : kind_of_marked_line(line.substr(start), syntax);
}

bool ends_in_quotes(std::string_view line, char delimiter, bool open) {
  if (line.find('"') == npos) return open;
  for (std::size_t at = 0; at < line.size(); at = next_delimiter(line, at, delimiter) + 1) {
    if (!open) {
      at = skip_padding(line, at, delimiter);
      if (!line.substr(at).starts_with('"')) continue;
      ++at;
    }
    at = closing_quote(line, at);
    if (at == npos) return true;
    open = false;
  }
  return false;
}

bool Records::next(std::string_view& record) {
  for (LineKind kind = LineKind::blank; kind != LineKind::record;) {
    line_ = next_line_++;
    if (!lines_.next(record)) return false;
    kind = kind_of_line(record, syntax_);
    if (kind == LineKind::empty_row && keeps_empty_rows_) {
      record = {};
      return true;
    }
  }
  if (!lines_.may_have_quotes() || !ends_in_quotes(record, syntax_.delimiter, false)) return true;

  joined_ = record;
  do {
    ++next_line_;
    if (!lines_.next(record) || std::ssize(joined_) > longest_record) {
      fail(Fault::data, "{}, line {}: a quotation mark is never closed", lines_.path().string(),
           line_);
    }
    joined_.append(1, '\n').append(record);
  } while (ends_in_quotes(record, syntax_.delimiter, true));
  record = joined_;
  return true;
}

void split(std::string_view record, char delimiter, std::size_t most,
           std::vector<std::string_view>& cells) {
  cells.clear();
  if (delimiter == ' ') record = trim(record);
  for (std::size_t at = 0; at <= record.size() && cells.size() < most;) {
    at = skip_padding(record, at, delimiter);
    const bool quoted = at < record.size() && record[at] == '"';
    const std::size_t closing =
        quoted ? std::min(closing_quote(record, at + 1), record.size()) : at;
    const std::size_t end = next_delimiter(record, closing, delimiter);
    std::string_view cell = record.substr(at, end - at);
    while (cell.ends_with(' ') || cell.ends_with('\t')) cell.remove_suffix(1);
    if (quoted && at + cell.size() == closing + 1) cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    at = end + 1;
  }
}

}  // namespace shardgp::csv
