#include "sources/source.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace shardgp {
namespace {

std::string why_not_a_date(const std::string& word, const std::string& format) {
  if (!format.empty()) {
    return fmt::format(
        "{} is not a date of the form {}; correct it or --date-format, or name it with --missing",
        shown(word), shown(format));
  }
  return fmt::format(
      "{} is not a date such as 2024-01-31 or 2024-01-31T08:30:00Z; correct it, give its form with "
      "--date-format, name it with --missing, or leave the column out with --ignore",
      shown(word));
}

std::string why_not_a_number(const std::string& word) {
  const bool has_digits = word.find_first_of("0123456789") != std::string::npos;
  std::string remedy = fmt::format(
      "add --missing {} if it marks a missing value, or leave the column out with --ignore",
      mark_as_typed(word));
  if (has_digits && word.find_first_not_of("0123456789+-.,") == std::string::npos)
    remedy = "or say which is the decimal mark with --decimal";
  if (has_digits && classify({word}, 0) == Content::garbled &&
      std::ranges::count_if(word, [](char c) { return c == '/' || c == '.' || c == '-'; }) >= 2)
    remedy += "; if it is a date, give its form with --date-format";
  return fmt::format("{} is not a number; correct it, {}", shown(word), remedy);
}

}  // namespace

void Source::refuse(const Field& field, Index row, const std::string& cause) {
  fail(Fault::data, "{}, column {} ({}): {}", locate(row), field.column + 1,
       shown(names()[field.column]), cause);
}

double Source::take_missing(const Field& field, Index row, const std::string& mark) {
  if (field.gaps) return NAN;
  refuse(
      field, row,
      fmt::format("the value is missing{}; fill it in, or leave such rows out with --drop-missing",
                  mark.empty() ? "" : fmt::format(" ({})", shown(mark))));
}

void Source::assign_marks() {
  const std::vector<Names> marks = marks_by_column(named_marks_, names(), full_names());
  for (std::size_t c = 0; c < marks.size(); ++c)
    column_marks_.emplace_back(marks[c], holds_float32(c));
}

double Source::take_odd_number(const Field& field, Index row, double number) {
  if (field.verbatim) return std::isfinite(number) ? number : NAN;
  if (std::isnan(number)) return take_missing(field, row, "NaN");
  const std::string text = fmt::format("{}", number);
  if (missing_in(field.column).has(number)) return take_missing(field, row, text);
  refuse(field, row,
         fmt::format("{} is not a {}, or name it with --missing", shown(text),
                     field.time ? "date such as 2024-01-31; give its form with --date-format"
                                : "finite number; correct it"));
}

// A date in the user's format becomes an ISO date, which every later reader of the label knows.
double Source::take_label(const Field& field, const std::string& word, LabelCodes& words) const {
  if (!date_format_.empty() && content(field.column) == Content::times) {
    const auto days = parse_time_as(word, date_format_);
    if (days && days != parse_time(word)) return words.code(time_text(*days));
  }
  return words.code(word);
}

double Source::take_word(const Field& field, Index row, const std::string& word,
                         LabelCodes& words) {
  if (!field.verbatim && missing_in(field.column).has(word)) return take_missing(field, row, word);
  if (!is_utf8(word) || word.find('\0') != std::string::npos) {
    refuse(field, row,
           "the cell is not UTF-8 text; name the file's encoding, as in --encoding LATIN1");
  }
  if (field.verbatim) return words.word_code(word);
  if (field.label) return take_label(field, word, words);
  if (const auto days = field.time ? parse_time_as(word, date_format_) : std::nullopt) return *days;
  refuse(field, row,
         (field.time ? why_not_a_date(word, date_format_) : why_not_a_number(word)) +
             how_to_skip(row));
}

}  // namespace shardgp
