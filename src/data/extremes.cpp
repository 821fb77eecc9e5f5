#include "data/extremes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace shardgp {
namespace {

// A value that came from float32 is written as its author wrote it: -999.9, not -999.9000244140625.
std::string mark_text(double value) {
  const bool fits = std::abs(value) < 3.4e38 && static_cast<float>(value) == value;
  const std::string narrow = fits ? fmt::format("{}", static_cast<float>(value)) : "";
  const std::string wide = fmt::format("{}", value);
  return fits && narrow.size() + 4 < wide.size() ? narrow : wide;
}

// Returns the digits of a number, without its exponent and without zeros at either end.
std::string significant_digits(double value) {
  std::string digits = mark_text(std::abs(value));
  digits = digits.substr(0, digits.find('e'));
  std::erase(digits, '.');
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

// The usual marks are runs of nines, and the limits of 16-bit integers.
bool is_usual_mark(double value) {
  const std::string digits = significant_digits(value);
  return (std::abs(value) >= 99 && digits.size() > 1 &&
          digits == std::string(digits.size(), '9')) ||
         std::ranges::count(std::array{32767.0, 32768.0, 65535.0}, std::abs(value)) > 0;
}

// `value` occurs `count` times at one end of a column. `next` and `third` are the nearest other
// values, and `spread` is the range of the column without either of its ends.
bool is_suspicious(double value, Index count, double next, double third, double spread) {
  const double gap = std::abs(value - next);
  const bool is_repeated = count > 1;
  if (is_usual_mark(value) && gap > (is_repeated ? 0.5 : 3) * spread) return true;
  // A round negative number in a column that is otherwise never negative, such as −200 among
  // concentrations. It must stand apart, unlike −1 among 0, 1 and 2.
  const bool is_round = is_usual_mark(value) || significant_digits(value).size() == 1;
  if (is_repeated && is_round && value < 0 && next >= 0 && gap > 10 * (third - next)) return true;
  if (!is_repeated) return gap > 30 * spread;
  // People choose short marks, and libraries huge ones. A repeated 0.866025404 was computed.
  return gap > 5 * spread && (significant_digits(value).size() <= 6 || std::abs(value) > 1e15);
}

}  // namespace

void Extremes::End::insert(double value, Index count) {
  const auto at = std::ranges::lower_bound(values, value) - values.begin();
  if (values[at] != value) {
    std::shift_right(values.begin() + at, values.end(), 1);
    std::shift_right(counts.begin() + at, counts.end(), 1);
    values[at] = value;
    counts[at] = 0;
  }
  counts[at] += count;
}

void Extremes::merge(const Extremes& other) {
  for (std::size_t i = 0; i < lowest_.values.size(); ++i) {
    lowest_.add(other.lowest_.values[i], other.lowest_.counts[i]);
    highest_.add(other.highest_.values[i], other.highest_.counts[i]);
  }
}

Names Extremes::warnings(const std::string& column) const {
  if (!(lowest_.values[2] <= -highest_.values[2])) return {};  // fewer than five distinct values
  const double spread = -highest_.values[1] - lowest_.values[1];
  Names found;
  for (const auto& [end, sign] : {std::pair(lowest_, 1.0), std::pair(highest_, -1.0)}) {
    const double value = sign * end.values[0] + 0.0;  // adding 0 turns −0 into 0
    const double next = sign * end.values[1] + 0.0;
    if (!is_suspicious(value, end.counts[0], next, sign * end.values[2], spread)) continue;
    found.push_back(fmt::format(
        "the column {} has the value {} {}, but the nearest other value is {:.6g}; if that marks a "
        "missing value, add --missing '{}={}'",
        shown(column), mark_text(value),
        end.counts[0] == 1 ? "in one row" : fmt::format("in {} rows", end.counts[0]), next,
        boost::replace_all_copy(column, "'", "'\\''"), mark_text(value)));
  }
  return found;
}

}  // namespace shardgp
