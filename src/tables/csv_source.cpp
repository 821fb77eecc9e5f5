#include "tables/csv_source.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace shardgp {
namespace {

constexpr Index smallest_piece = Index{1} << 18;
constexpr Index most_pieces = Index{1} << 14;

}  // namespace

CsvSource::CsvSource(const Path& path, const ReadOptions& reading)
    : Source(path, reading),
      layout_(csv::detect_layout(path, reading)),
      bytes_(File::for_reading(path).size() - layout_.data_offset),
      piece_bytes_(std::max(smallest_piece, bytes_ / most_pieces)) {}

Index CsvSource::pieces() const { return (bytes_ + piece_bytes_ - 1) / piece_bytes_; }

CsvSource::Count CsvSource::count(Index piece) const {
  const char delimiter = layout_.syntax.delimiter;
  const Index begin = layout_.data_offset + piece * piece_bytes_;
  csv::Lines lines(path(), layout_.syntax.newline, piece == 0 ? begin : begin - 1);
  std::string_view line;
  if (piece > 0) lines.next(line);  // skip the end of a line that belongs to the previous piece

  Count result;
  result.cases[1].open = 1;
  for (Index offset = lines.offset(); offset < begin + piece_bytes_ && lines.next(line);
       offset = lines.offset(), ++result.lines) {
    const bool filler = csv::is_filler(line, delimiter);
    const bool has_quotes = line.find('"') != std::string_view::npos;
    for (Count::Case& c : result.cases) {
      if (c.open == 0 && filler) continue;
      if (c.open == 0 && c.records++ == 0) {
        c.first_offset = offset;
        c.first_line = result.lines;
      }
      if (has_quotes) c.open = csv::ends_in_quotes(line, delimiter, c.open != 0) ? 1 : 0;
    }
  }
  return result;
}

void CsvSource::link(std::span<const Count> counts) {
  Index line = layout_.data_line;
  Index open = 0;
  for (const Count& count : counts) {
    const Count::Case& c = count.cases[open];
    if (c.records > 0) starts_.push_back({rows_, c.first_offset, line + c.first_line});
    rows_ += c.records;
    line += count.lines;
    open = c.open;
  }
}

std::string_view CsvSource::record(Index row) {
  if (!records_ || row != next_row_) {
    const Start& start = *(std::ranges::upper_bound(starts_, row, {}, &Start::row) - 1);
    if (!records_ || next_row_ > row || next_row_ < start.row) {
      records_ = std::make_unique<csv::Records>(path(), layout_.syntax, start.offset, start.line);
      next_row_ = start.row;
    }
  }
  std::string_view text;
  for (; next_row_ <= row; ++next_row_) {
    if (!records_->next(text)) fail(Fault::data, "{} changed while it was read", path().string());
  }
  return text;
}

std::string CsvSource::place() const {
  return fmt::format("{}, line {}", path().string(), records_->line());
}

std::string CsvSource::locate(Index row) {
  record(row);
  return place();
}

std::string CsvSource::format() const {
  const std::map<char, const char*> delimiters = {
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
  return fmt::format("text with {} between cells, decimal {}s, {} header, and rows from line {}",
                     delimiters.at(layout_.syntax.delimiter),
                     layout_.numerals.decimal == ',' ? "comma" : "point",
                     layout_.has_header ? "a" : "no", layout_.data_line);
}

void CsvSource::read(Index first, std::span<const Field> fields, View out, LabelCodes& words) {
  const std::size_t width = names().size();
  std::vector<double> numbers(width);
  for (Index i = 0; i < out.cols(); ++i) {
    const std::string_view text = record(first + i);
    // Most rows are plain numbers, which need not be split first.
    if (layout_.numerals.decimal == '.' && parse_numbers(text, layout_.syntax.delimiter, numbers)) {
      for (Index f = 0; f < out.rows(); ++f)
        out(f, i) = take_number(fields[f], first + i, numbers[fields[f].column]);
      continue;
    }
    csv::split(text, layout_.syntax.delimiter, 2 * most_columns, cells_);
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() != width) {
      fail(Fault::data,
           "{}: the row has {} cells, but the table has {} columns; mend it, or see how the file "
           "is read with 'shardgp inspect'",
           place(), cells_.size(), width);
    }
    for (Index f = 0; f < out.rows(); ++f) {
      const std::string_view cell = cells_[fields[f].column];
      const auto number = layout_.numerals.read(cell);
      out(f, i) = number ? take_number(fields[f], first + i, *number)
                         : take_word(fields[f], first + i, unescape_quotes(cell), words);
    }
  }
}

}  // namespace shardgp
