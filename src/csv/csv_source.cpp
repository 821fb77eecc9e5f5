#include "csv/csv_source.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace shardgp {
namespace {

constexpr Index smallest_piece = Index{1} << 18;
constexpr Index most_pieces = Index{1} << 14;

}  // namespace

bool CsvSource::Count::Case::add_line(csv::LineKind kind, Index line, std::string_view text,
                                      char delimiter) {
  if (kind == csv::LineKind::record) {
    add_data(line);
    if (csv::is_labelled_as_summary(text, delimiter)) summaries.add(line, text);
    return true;
  }
  if (kind == csv::LineKind::blank) final_blank.add(line, text);
  if (kind == csv::LineKind::empty_row) final_empty_rows.add(line, text);
  if (kind == csv::LineKind::comment) comments.add(line, text);
  if (kind == csv::LineKind::doubtful) doubtful.add(line, text);
  return false;
}

void CsvSource::Count::Case::add_data(Index line) {
  last_data_line = line;
  if (final_empty_rows.count > 0) empty_rows.append(std::exchange(final_empty_rows, {}), 0);
  if (final_blank.count > 0) blank.append(std::exchange(final_blank, {}), 0);
}

void CsvSource::Count::Case::append(const Case& later, Index base) {
  if (later.last_data_line >= 0) add_data(base + later.last_data_line);
  for (const auto tally : {&Case::empty_rows, &Case::blank, &Case::final_empty_rows,
                           &Case::final_blank, &Case::comments, &Case::doubtful, &Case::summaries})
    (this->*tally).append(later.*tally, base);
  records += later.records;
  open = later.open;
}

CsvSource::CsvSource(const Path& path, const ReadOptions& reading)
    : Source(path, reading),
      text_(TextBytes::open(path, reading.encoding)),
      layout_(csv::detect_layout(*text_, reading)),
      keeps_empty_rows_(reading.keeps_empty_rows),
      pads_rows_(reading.lists_settings),
      bytes_(text_->size() - layout_.data_offset),
      piece_bytes_(std::max(smallest_piece, bytes_ / most_pieces)) {
  text_->close();
}

Index CsvSource::pieces() const { return (bytes_ + piece_bytes_ - 1) / piece_bytes_; }

CsvSource::Count CsvSource::count(Index piece) const {
  const char delimiter = layout_.syntax.delimiter;
  const Index begin = layout_.data_offset + piece * piece_bytes_;
  csv::Lines lines(*text_, layout_.syntax.newline, piece == 0 ? begin : begin - 1);
  std::string_view line;
  if (piece > 0) lines.next(line);  // skip the end of a line that belongs to the previous piece

  Count result;
  result.cases[1].open = 1;
  for (Index offset = lines.offset(); offset < begin + piece_bytes_ && lines.next(line);
       offset = lines.offset(), ++result.lines) {
    const csv::LineKind kind = csv::kind_of_line(line, layout_.syntax);
    const bool is_row =
        kind == csv::LineKind::record || (kind == csv::LineKind::empty_row && keeps_empty_rows_);
    const bool has_quotes = lines.may_have_quotes() && line.find('"') != std::string_view::npos;
    for (Count::Case& c : result.cases) {
      if (c.open == 0 && is_row && c.records++ == 0) {
        c.first_offset = offset;
        c.first_line = result.lines;
      }
      if (c.open == 0 && !c.add_line(kind, result.lines, line, delimiter)) continue;
      if (has_quotes)
        c.open = static_cast<Index>(csv::ends_in_quotes(line, delimiter, c.open != 0));
    }
  }
  if (piece + 1 == pieces()) text_->close();
  return result;
}

void CsvSource::link(std::span<const Count> counts) {
  end_line_ = layout_.data_line;
  for (const Count& count : counts) {
    const Count::Case& c = count.cases[whole_.open];
    if (c.records > 0)
      starts_.push_back({whole_.records, c.first_offset, end_line_ + c.first_line});
    whole_.append(c, end_line_);
    end_line_ += count.lines;
  }
  rows_ = whole_.records - (keeps_empty_rows_ ? whole_.final_empty_rows.count : 0);
  if (whole_.doubtful.count > 0) {
    fail(Fault::data,
         "{}, line {}: {} could be a comment or a row of data; add --comment none to read such "
         "lines, or --comment '#' to skip them",
         path().string(), whole_.doubtful.first, whole_.doubtful.example());
  }
}

Omissions CsvSource::omissions() const {
  Omissions found;
  csv::SkippedLines skipped = layout_.skipped;
  skipped.comments.append(whole_.comments, 0);
  if (!keeps_empty_rows_) skipped.empty_rows.append(whole_.empty_rows, 0);
  skipped.empty_rows.append(whole_.final_empty_rows, 0);
  skipped.blank.append(whole_.blank, 0);
  // Blank lines that merely end the file are not worth a notice.
  if (skipped.footer.count > 0) skipped.blank.append(whole_.final_blank, 0);
  skipped.footer.first = end_line_;
  if (std::string notice = skipped.notice(path()); !notice.empty())
    found.notices.push_back(std::move(notice));

  // A label that many rows have is a level of a category.
  constexpr Index most_summaries = 5;
  const csv::LineTally& summaries = whole_.summaries;
  if (summaries.count > 0 && summaries.count <= std::min(most_summaries, rows_ / 3)) {
    const bool is_at_end = whole_.last_data_line - summaries.first < most_summaries;
    found.warnings.push_back(fmt::format(
        "{}, line {}: {} looks like a row of totals, but is read as data; if it is not data, {}",
        path().string(), summaries.first, summaries.example(),
        is_at_end ? fmt::format("add --skip-footer {}",
                                end_line_ - summaries.first + skipped.footer.count)
                  : "remove it"));
  }
  return found;
}

std::string_view CsvSource::record(Index row) {
  if (!records_ || row != next_row_) {
    const Start& start = *(std::ranges::upper_bound(starts_, row, {}, &Start::row) - 1);
    if (!records_ || next_row_ > row || next_row_ < start.row) {
      records_ = std::make_unique<csv::Records>(*text_, layout_.syntax, keeps_empty_rows_,
                                                start.offset, start.line);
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
                     layout_.has_header ? "a" : "no", layout_.first_row_line);
}

std::string CsvSource::how_to_skip(Index row) {
  constexpr Index longest_footer = 30;
  const Index line = records_->line();
  if (line < layout_.plain_line) {
    return fmt::format("; if the rows start at line {}, add --skip-rows {}{}", layout_.plain_line,
                       layout_.plain_line - 1,
                       layout_.has_header ? " and name the header's line with --header" : "");
  }
  if (2 * row < rows_ || rows_ - row > longest_footer) return {};
  return fmt::format("; if the rows end before this line, add --skip-footer {}",
                     end_line_ - line + layout_.skipped.footer.count);
}

// Returns whether a field's cells are taken as text even if they spell numbers.
bool CsvSource::needs_text(const Field& field) const {
  return field.verbatim ||
         (!date_format().empty() &&
          (field.time || (field.label && content(field.column) == Content::times)));
}

void CsvSource::split_row(Index row, std::string_view text) {
  const std::size_t width = names().size();
  csv::split(text, layout_.syntax.delimiter, 2 * most_columns, cells_);
  while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
  if (pads_rows_ && cells_.size() < width) cells_.resize(width);
  if (cells_.size() == width) return;
  const std::string remedy = how_to_skip(row);
  fail(Fault::data,
       "{}: the row {} has {} cell{}, but the table has {} column{}; mend it, or see how the file "
       "is read with 'shardgp inspect'{}",
       place(), shown(text), cells_.size(), cells_.size() == 1 ? "" : "s", width,
       width == 1 ? "" : "s",
       remedy.empty()
           ? "; --skip-rows, --skip-footer and --comment leave out lines that are not rows"
           : remedy);
}

double CsvSource::take_cell(const Field& field, Index row, LabelCodes& words) {
  const std::string_view cell = cells_[field.column];
  const bool is_text = needs_text(field) || (field.label && is_long_integer(cell));
  const auto number = layout_.numerals.read(cell);
  if (number && (!is_text || (!field.verbatim && missing_in(field.column).has(*number))))
    return take_number(field, row, *number);
  return take_word(field, row, unescape_quotes(cell), words);
}

void CsvSource::read(Index first, std::span<const Field> fields, View out, LabelCodes& words) {
  std::vector<double> numbers(names().size());
  const bool may_be_plain =
      layout_.numerals.decimal == '.' &&
      std::ranges::none_of(fields, [&](const Field& f) { return needs_text(f); });
  const bool has_labels = std::ranges::any_of(fields, &Field::label);
  const auto is_rounded = [&](const Field& field) {
    return field.label && std::abs(numbers[field.column]) >= 0x1p53;
  };
  for (Index i = 0; i < out.cols(); ++i) {
    const std::string_view text = record(first + i);
    if (text.empty()) {
      out.col(i).setConstant(NAN);
    } else if (may_be_plain && parse_numbers(text, layout_.syntax.delimiter, numbers) &&
               !(has_labels && std::ranges::any_of(fields, is_rounded))) {
      // Most rows are plain numbers, which need not be split first.
      for (Index f = 0; f < out.rows(); ++f)
        out(f, i) = take_number(fields[f], first + i, numbers[fields[f].column]);
    } else {
      split_row(first + i, text);
      for (Index f = 0; f < out.rows(); ++f) out(f, i) = take_cell(fields[f], first + i, words);
    }
  }
}

}  // namespace shardgp
