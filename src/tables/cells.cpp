#include "tables/cells.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/bytes.hpp"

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

// Parses hh:mm[:ss[.s]] with an optional time zone, and returns seconds after midnight UTC.
std::optional<double> time_of_day(Scanner& text) {
  const int hour = text.number(2, 24);
  const int minute = text.take(":") ? text.number(2, 59) : -1;
  const auto second = text.take(":") ? parse_number(text.run_of("0123456789.")) : 0.0;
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

}  // namespace

double LabelCodes::code(std::string_view label) {
  if (const auto number = parse_number(label); number && std::isfinite(*number)) return *number;
  return word_code(label);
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

MissingMarks::MissingMarks(const Names& named) : words_(named) {
  for (const std::string& mark : named) {
    if (const auto number = parse_number(mark)) numbers_.push_back(*number);
  }
}

bool MissingMarks::has(std::string_view cell) const {
  constexpr std::array usual = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "?"};
  return (cell.size() <= 4 && std::ranges::count(usual, lowercase(cell)) > 0) ||
         std::ranges::count(words_, cell) > 0;
}

std::optional<double> parse_time(std::string_view text) {
  Scanner scanner{text};
  const int year = scanner.number(4, 9999);
  const int month = scanner.take("-/") ? scanner.number(2, 12) : -1;
  const int day = scanner.take("-/") ? scanner.number(2, 31) : 1;
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  const auto seconds = scanner.take("T ") ? time_of_day(scanner) : 0.0;
  if (!date.ok() || !seconds || !scanner.rest.empty()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         *seconds / seconds_a_day;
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

Content classify(const Names& words, Index numbers) {
  const Index count = std::ssize(words);
  if (count <= numbers) return Content::numbers;
  const auto is_time = [](const std::string& word) { return parse_time(word).has_value(); };
  if (2 * std::ranges::count_if(words, is_time) > count) return Content::times;
  return 2 * std::ranges::count_if(words, resembles_a_number) > count ? Content::garbled
                                                                      : Content::words;
}

}  // namespace shardgp
