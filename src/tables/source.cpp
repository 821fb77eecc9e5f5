#include "tables/source.hpp"

#include "core/errors.hpp"

namespace shardgp {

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

double Source::take_odd_number(const Field& field, Index row, double number) {
  if (std::isnan(number)) return take_missing(field, row, "NaN");
  const std::string text = fmt::format("{}", number);
  if (missing_.has(number)) return take_missing(field, row, text);
  refuse(field, row,
         fmt::format("{} is not a {}; correct it, or name it with --missing", shown(text),
                     field.time ? "date such as 2024-01-31" : "finite number"));
}

double Source::take_word(const Field& field, Index row, const std::string& word,
                         LabelCodes& words) {
  if (missing_.has(word)) return take_missing(field, row, word);
  if (!is_utf8(word) || word.find('\0') != std::string::npos)
    refuse(field, row, "the cell is not UTF-8 text; save the table as UTF-8");
  if (field.label) return words.code(word);
  if (const auto days = field.time ? parse_time(word) : std::nullopt) return *days;
  const bool has_marks = word.find_first_not_of("0123456789+-.,") == std::string::npos &&
                         word.find_first_of("0123456789") != std::string::npos;
  refuse(field, row,
         fmt::format("{} is not a {}; {}", shown(word),
                     field.time ? "date such as 2024-01-31 or 2024-01-31T08:30:00Z" : "number",
                     has_marks && !field.time
                         ? "correct it, or say which is the decimal mark with --decimal"
                         : "correct it, name it with --missing if it marks a missing value, or "
                           "leave the column out with --ignore"));
}

}  // namespace shardgp
