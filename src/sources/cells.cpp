#include "sources/cells.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <memory>

#include "core/bytes.hpp"
#include "core/name_patterns.hpp"

namespace shardgp {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Consumes characters from the front of a text, if they match what is asked for.
struct Scanner {
  std::string_view rest;

  bool take(std::string_view any) {
    if (rest.empty() || any.find(rest[0]) == std::string_view::npos) return false;
    rest.remove_prefix(1);
    return true;
  }

  std::string_view run_of(const char* any) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(any));
    rest.remove_prefix(run.size());
    return run;
  }

  // Reads a number of exactly `count` digits. Returns −1 if there is none, or if it exceeds `most`.
  int number(std::size_t count, int most) {
    const std::string_view digits = rest.substr(0, count);
    if (digits.size() < count || !std::ranges::all_of(digits, is_digit)) return -1;
    rest.remove_prefix(count);
    int value = 0;
    for (const char c : digits) value = 10 * value + (c - '0');
    return value <= most ? value : -1;
  }
};

// Parses hh[:mm[:ss[.s]]] or hh[mm[ss[.s]]] with an optional time zone, and returns seconds after
// midnight UTC. The colons may be left out only `after_t`, the letter that ISO 8601 puts first.
std::optional<double> time_of_day(Scanner& text, bool after_t) {
  const int hour = text.number(2, 24);
  const bool has_colons = text.rest.starts_with(':');
  if (!has_colons && !after_t) return std::nullopt;
  const auto goes_on = [&] {
    return has_colons ? text.take(":") : !text.rest.empty() && is_digit(text.rest[0]);
  };
  const int minute = goes_on() ? text.number(2, 59) : 0;
  const auto second = goes_on() ? parse_number(text.run_of("0123456789.")) : 0.0;
  if (hour < 0 || minute < 0 || !second || *second >= 61) return std::nullopt;
  const double local = 3600 * hour + 60 * minute + *second;
  text.take(" ");
  if (text.rest == "Z" || text.rest == "UTC") text.rest = {};
  const int sign = text.rest.starts_with('-') ? -1 : 1;
  if (!text.take("+-")) return local;
  const int zone_hour = text.number(2, 14);
  const int zone_minute = text.take(":") || !text.rest.empty() ? text.number(2, 59) : 0;
  if (zone_hour < 0 || zone_minute < 0) return std::nullopt;
  return local - sign * (3600 * zone_hour + 60 * zone_minute);
}

// Returns whether a word looks like a number or date in a form that cannot be read. Examples are
// 1,234.5, 12%, $3, 2.5 kg, 01/02/2024 and 10:30, but not 2nd, 18-24 or 316L.
bool resembles_a_number(std::string_view word) {
  Scanner text{word};
  text.run_of("+-($<>~ \u20AC\u00A3");
  if (text.rest.empty() || !is_digit(text.rest[0])) return false;
  const std::string_view digits = text.run_of("0123456789.,'/:");
  const bool is_whole = std::ranges::all_of(digits, is_digit);
  return !is_whole || text.rest.empty() || text.take(" %)\u00A0\u202F") ||
         std::ranges::count(text.rest, '-') >= 2;
}

// Returns `text` in Unicode's NFC, in which an accented letter has one encoding.
std::string with_composed_accents(std::string_view text) {
  utf8proc_uint8_t* result = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

std::optional<double> parse_with_strptime(const std::string& text, const std::string& format) {
  std::tm parts{};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  if (::strptime(text.c_str(), format.c_str(), &parts) != text.c_str() + text.size())
    return std::nullopt;
  const int year = 1900 + parts.tm_year;
  // strptime accepts 31 February, and reads a year of two digits as one in the first century.
  if (year < 100 || year > 9999 || parts.tm_mon < 0 || parts.tm_mon > 11) return std::nullopt;
  const auto date = std::chrono::year(year) / (parts.tm_mon + 1) / parts.tm_mday;
  if (!date.ok()) return std::nullopt;
  // It also reads the number 101325 as %Y%m%d, so a date of digits alone must have all its digits.
  if (std::ranges::all_of(text, is_digit)) {
    std::array<char, 32> written{};
    const std::size_t length =
        format == "%s" ? text.size()
                       : std::strftime(written.data(), written.size(), format.c_str(), &parts);
    if (length != text.size() || length < 4) return std::nullopt;
  }
  const auto seconds = 3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec - parts.tm_gmtoff;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         static_cast<double>(seconds) / seconds_a_day;
}

}  // namespace

bool is_long_integer(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return text.size() >= 16 && std::ranges::all_of(text, is_digit) &&
         parse_number(text).value_or(0) >= 0x1p53;
}

double LabelCodes::code(std::string_view label) {
  const double own = own_code(label);
  const auto saved = restored_.find(own);
  return saved == restored_.end() ? own : saved->second;
}

void LabelCodes::restore(std::string_view label, double saved) {
  if (const double own = own_code(label); own != saved) restored_[own] = saved;
}

double LabelCodes::own_code(std::string_view label) {
  if (const auto number = parse_number(label); number && std::isfinite(*number)) {
    if (std::abs(*number) < 0x1p53) return *number;
    if (!is_long_integer(label)) rounded_.insert(*number);
    if (rounded_.contains(*number)) return *number;
    label.remove_prefix(label.find_first_not_of("+-0"));
    return word_code(fmt::format("{}{}", *number < 0 ? "-" : "", label));
  }
  // The word is recorded as it is written too, since a saved model may hold that code.
  const double as_written = word_code(label);
  const bool is_ascii = std::ranges::all_of(label, [](unsigned char c) { return c < 0x80; });
  return is_ascii ? as_written : word_code(with_composed_accents(label));
}

double LabelCodes::word_code(std::string_view text) {
  const double code = 0x1p52 + static_cast<double>(hash_bytes(text) >> 12U);
  words_.try_emplace(code, text);
  return code;
}

std::string LabelCodes::text(double code) const {
  if (std::isnan(code)) return "";
  const auto found = words_.find(code);
  return found != words_.end() ? found->second : fmt::format("{}", code);
}

MissingMarks::MissingMarks(const Names& named, bool float32) : words_(named) {
  for (const std::string& mark : named) {
    const auto number = parse_number(mark);
    if (!number) continue;
    numbers_.push_back(*number);
    if (float32) numbers_.push_back(static_cast<float>(*number));
  }
}

bool MissingMarks::has(std::string_view cell) const {
  constexpr std::array usual = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "?"};
  return (cell.size() <= 4 && std::ranges::count(usual, lowercase(cell)) > 0) ||
         std::ranges::count(words_, cell) > 0;
}

std::string mark_as_typed(const std::string& mark) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; };
  return mark.size() <= 20 && std::ranges::all_of(mark, is_plain) ? mark : shown(mark);
}

ColumnMark split_mark(const std::string& mark, const Names& names, const Names& full_names) {
  // A column's name may itself hold an equals sign.
  for (auto equals = mark.find('=', 1); equals != std::string::npos;
       equals = mark.find('=', equals + 1)) {
    const std::string name(trim(mark.substr(0, equals)));
    auto column = find_name(names, name, true);
    if (!column) column = find_name(full_names, name.substr(name.starts_with('/') ? 1 : 0), false);
    ColumnMark found{column ? std::vector{*column} : match_names(names, name),
                     std::string(trim(mark.substr(equals + 1)))};
    if (!found.columns.empty()) return found;
  }
  return {{}, mark};
}

std::vector<Names> marks_by_column(const Names& named, const Names& names,
                                   const Names& full_names) {
  std::vector<Names> marks(names.size());
  for (const std::string& item : named) {
    const auto [columns, mark] = split_mark(item, names, full_names);
    for (const std::size_t column : columns) marks[column].push_back(mark);
    for (std::size_t c = 0; columns.empty() && c < marks.size(); ++c) marks[c].push_back(mark);
  }
  return marks;
}

std::optional<double> parse_time(std::string_view text) {
  Scanner scanner{text};
  // The form without hyphens needs a time, or it would be a plain number.
  const bool is_basic = text.size() > 8 && text[8] == 'T';
  const int year = scanner.number(4, 9999);
  const int month = is_basic || scanner.take("-/") ? scanner.number(2, 12) : -1;
  const bool has_day = is_basic || scanner.take("-/");
  const int day = has_day ? scanner.number(2, 31) : 1;
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  const bool after_t = has_day && scanner.rest.starts_with('T');
  const auto seconds = scanner.take("T ") ? time_of_day(scanner, after_t) : 0.0;
  if (!date.ok() || !seconds || !scanner.rest.empty()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         *seconds / seconds_a_day;
}

std::optional<double> parse_time_as(std::string_view text, const std::string& format) {
  if (format.empty()) return parse_time(text);
  if (const auto days = parse_with_strptime(std::string(text), format)) return days;
  // With these formats, a bad date would pass for an ISO date with its day and month exchanged.
  if (format.starts_with("%Y-%d") || format.starts_with("%Y/%d")) return std::nullopt;
  return parse_time(text);
}

std::string time_text(double days) {
  const std::chrono::sys_seconds moment(std::chrono::seconds(std::llround(days * seconds_a_day)));
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  const std::string day = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                      unsigned{date.day()});
  const auto s = (moment - midnight).count();
  return s == 0 ? day : fmt::format("{} {:02}:{:02}:{:02}", day, s / 3600, s / 60 % 60, s % 60);
}

Content classify(const Names& words, Index numbers, const std::string& date_format) {
  const Index count = std::ssize(words);
  if (count <= numbers) return Content::numbers;
  const auto is_time = [&](const std::string& word) {
    return parse_time_as(word, date_format).has_value();
  };
  if (2 * std::ranges::count_if(words, is_time) > count) return Content::times;
  return 2 * std::ranges::count_if(words, resembles_a_number) > count ? Content::garbled
                                                                      : Content::words;
}

}  // namespace shardgp
