#include "binary/time_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "sources/cells.hpp"

namespace shardgp {
namespace {

// Removes the first of `prefixes` that `text` starts with, and returns whether there was one.
bool drop_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

// Removes up to three numbers with `separator` between them from the front of `text`.
std::vector<double> drop_numbers(std::string_view& text, std::string_view separator) {
  std::vector<double> numbers;
  do {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    const auto number = parse_number(digits);
    if (!number || *number > 9999) break;
    numbers.push_back(*number);
    text.remove_prefix(digits.size());
  } while (numbers.size() < 3 && drop_prefix(text, {separator}));
  return numbers;
}

std::optional<Index> origin_day(std::vector<double> parts, bool is_mixed_calendar) {
  if (parts.empty()) return std::nullopt;
  parts.resize(3, 1);
  const auto year = static_cast<int>(parts[0]);
  const auto month = static_cast<int>(parts[1]);
  const auto day = static_cast<int>(parts[2]);
  const auto date = std::chrono::year(year) / month / day;
  if (parts[0] != year || parts[2] != day || month > 12 || day > 31 || !date.ok())
    return std::nullopt;
  const Index days = std::chrono::sys_days(date).time_since_epoch().count();
  if (!is_mixed_calendar || date >= std::chrono::year(1582) / 10 / 15) return days;
  if (year == 0) return std::nullopt;  // the Julian calendar has no such year
  // The calendars agree in the third century, and drift apart by three days in 400 years.
  const int centuries = (month > 2 ? year : year - 1) / 100;
  return days + centuries - centuries / 4 - 2;
}

// Parses what follows the date, such as "t08:30:00z" or " 8:30 -6:00", into seconds after midnight.
std::optional<double> origin_seconds(std::string_view text) {
  drop_prefix(text, {"t"});
  text = trim(text);
  std::vector<double> clock = drop_numbers(text, ":");
  clock.resize(3);
  text = trim(text);
  drop_prefix(text, {"z", "utc", "gmt"});
  const int sign = text.starts_with('-') ? -1 : 1;
  drop_prefix(text, {"+", "-"});
  std::vector<double> zone = drop_numbers(text, ":");
  if (zone.size() == 1 && zone[0] > 24) zone = {std::floor(zone[0] / 100), std::fmod(zone[0], 100)};
  zone.resize(2);
  if (!text.empty() || clock[0] > 24) return std::nullopt;
  return 3600 * (clock[0] - sign * zone[0]) + 60 * (clock[1] - sign * zone[1]) + clock[2];
}

}  // namespace

std::optional<Stored> seconds_in(std::string_view unit) {
  constexpr auto units = std::to_array<std::pair<const char*, Stored>>({
      {"weeks,week,w", 604'800},
      {"days,day,d", 86'400},
      {"hours,hour,hrs,hr,h", 3600},
      {"minutes,minute,mins,min", 60},
      {"seconds,second,secs,sec,s", 1},
      {"milliseconds,millisecond,millisecs,millisec,msecs,msec,ms", 1e-3L},
      {"microseconds,microsecond,microsecs,microsec,us", 1e-6L},
      {"nanoseconds,nanosecond,ns", 1e-9L},
  });
  for (const auto& [spellings, seconds] : units) {
    if (std::ranges::count(split_list(spellings), unit) > 0) return seconds;
  }
  return std::nullopt;
}

std::optional<TimeScale> parse_time_units(std::string_view units, bool is_mixed_calendar) {
  constexpr std::string_view since = " since ";
  const std::string text = lowercase(units);
  const std::size_t at = text.find(since);
  if (at == std::string::npos) return std::nullopt;
  const auto unit = seconds_in(trim(std::string_view(text).substr(0, at)));
  std::string_view rest = trim(std::string_view(text).substr(at + since.size()));
  const auto day = origin_day(drop_numbers(rest, "-"), is_mixed_calendar);
  const auto seconds = origin_seconds(rest);
  if (!unit || !day || !seconds) return std::nullopt;
  return TimeScale{*unit, static_cast<Stored>(*day) * seconds_a_day + *seconds};
}

std::optional<std::string> moment_text(Stored seconds) {
  constexpr Stored year_0 = -62'167'219'200;
  constexpr Stored year_10000 = 253'402'300'800;
  if (!(seconds >= year_0 && seconds < year_10000)) return std::nullopt;
  const std::chrono::microseconds moment(std::llround(seconds * 1e6L));
  const auto whole = std::chrono::floor<std::chrono::seconds>(moment);
  const std::string text = time_text(static_cast<double>(whole.count()) / seconds_a_day);
  if (moment == whole) return text;
  return fmt::format("{}{}.{:06}", text, text.find(':') == std::string::npos ? " 00:00:00" : "",
                     (moment - whole).count());
}

}  // namespace shardgp
