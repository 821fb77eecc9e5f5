#include "tables/csv_records.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/errors.hpp"
#include "core/text.hpp"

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

}  // namespace

Lines::Lines(const Path& path, char newline, Index offset)
    : path_(path),
      file_(File::for_reading(path)),
      newline_(newline),
      buffer_(std::size_t{1} << 16U),
      buffer_offset_(offset) {}

bool Lines::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  buffer_offset_ += begin_;
  end_ -= std::exchange(begin_, 0);
  if (end_ >= longest_record) {
    fail(Fault::data, "{} has a line of more than {} MiB, at byte {}; is it a table?",
         path_.string(), longest_record >> 20, buffer_offset_);
  }
  if (end_ == std::ssize(buffer_)) buffer_.resize(2 * buffer_.size());
  const Index added = file_.read_at(buffer_offset_ + end_, std::span(buffer_).subspan(end_));
  end_ += added;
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

bool is_filler(std::string_view line, char delimiter) {
  const auto content = [&](char c) { return c != delimiter && c != ' ' && c != '\t' && c != '"'; };
  if (std::ranges::none_of(line, content)) return true;
  line.remove_prefix(skip_padding(line, 0, delimiter));
  if (!line.starts_with('#')) return false;
  // A spreadsheet's error value in the first column is a bad cell, not a comment.
  constexpr std::array errors = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                 "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::none_of(errors, [&](const char* error) { return line.starts_with(error); });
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
  do {
    line_ = next_line_++;
    if (!lines_.next(record)) return false;
  } while (is_filler(record, delimiter_));
  if (!ends_in_quotes(record, delimiter_, false)) return true;

  joined_ = record;
  do {
    ++next_line_;
    if (!lines_.next(record) || std::ssize(joined_) > longest_record) {
      fail(Fault::data, "{}, line {}: a quotation mark is never closed", lines_.path().string(),
           line_);
    }
    joined_.append(1, '\n').append(record);
  } while (ends_in_quotes(record, delimiter_, true));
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
