#include "binary/coding.hpp"

#include <netcdf.h>

#include <algorithm>
#include <limits>

#include "binary/time_units.hpp"
#include "core/errors.hpp"

namespace shardgp {
namespace {

static_assert(std::numeric_limits<Stored>::digits >= 64);

// NumPy's NaT, which xarray also writes into NetCDF files.
constexpr Stored not_a_time = std::numeric_limits<std::int64_t>::min();

// Returns an attribute's numbers as the variable would store them. An attribute of an integer
// variable that has a fraction cannot describe the stored numbers, so it is ignored.
std::vector<Stored> as_stored(std::vector<Stored> numbers, const Coding& coding) {
  for (Stored& number : numbers) {
    if (coding.storage.is_float32()) number = static_cast<float>(number);
    if (coding.storage.kind != Storage::Kind::real && number != std::floor(number)) return {};
    if (number < 0) number += coding.wrap;
  }
  return numbers;
}

void apply_cf_time(const Attributes& attributes, Coding& coding) {
  const std::string units = attributes.text("units");
  if (lowercase(units).find(" since ") == std::string::npos) return;
  const std::string calendar = lowercase(trim(attributes.text("calendar")));
  const bool is_mixed = calendar.empty() || calendar == "standard" || calendar == "gregorian";
  if (!is_mixed && calendar != "proleptic_gregorian") {
    coding.why_not_dates = fmt::format("its calendar {} is not the Gregorian one", shown(calendar));
    return;
  }
  coding.time = parse_time_units(units, is_mixed);
  if (coding.time) {
    coding.fills.push_back(not_a_time);
  } else {
    coding.why_not_dates =
        fmt::format("its units {} are not a fixed length of time since a date", shown(units));
  }
}

}  // namespace

std::optional<Stored> netcdf_default_fill(Storage storage) {
  if (storage.kind == Storage::Kind::real) return NC_FILL_DOUBLE;  // NC_FILL_FLOAT is the same
  const bool is_signed = storage.kind == Storage::Kind::integer;
  if (storage.bytes == 2) return is_signed ? Stored{NC_FILL_SHORT} : Stored{NC_FILL_USHORT};
  if (storage.bytes == 4) return is_signed ? Stored{NC_FILL_INT} : Stored{NC_FILL_UINT};
  if (storage.bytes == 8) return is_signed ? Stored{NC_FILL_INT64} : Stored{NC_FILL_UINT64};
  return std::nullopt;
}

Coding cf_coding(Storage storage, const Attributes& attributes,
                 std::optional<Stored> default_fill) {
  Coding coding{storage};
  if (storage.is_text()) {
    coding.missing_text = attributes.text("_FillValue");
    return coding;
  }
  if (storage.kind == Storage::Kind::integer && lowercase(attributes.text("_Unsigned")) == "true")
    coding.wrap = std::ldexp(1.0, static_cast<int>(8 * storage.bytes));
  const auto stored = [&](const char* name) { return as_stored(attributes.numbers(name), coding); };
  coding.fills = stored("_FillValue");
  if (coding.fills.empty() && default_fill) coding.fills = {*default_fill};
  std::ranges::copy(stored("missing_value"), std::back_inserter(coding.fills));
  std::erase_if(coding.fills, [](Stored fill) { return std::isnan(fill); });

  const auto single = [](const std::vector<Stored>& numbers, Stored otherwise) {
    return numbers.size() == 1 ? numbers[0] : otherwise;
  };
  const std::vector<Stored> range = stored("valid_range");
  coding.lowest = range.size() == 2 ? range[0] : single(stored("valid_min"), -INFINITY);
  coding.highest = range.size() == 2 ? range[1] : single(stored("valid_max"), INFINITY);
  coding.scale = static_cast<double>(single(attributes.numbers("scale_factor"), 1));
  coding.offset = static_cast<double>(single(attributes.numbers("add_offset"), 0));
  apply_cf_time(attributes, coding);
  return coding;
}

void apply_numpy_time(std::string_view type, Coding& coding) {
  const bool is_date = type.starts_with("datetime64");
  if (!is_date && !type.starts_with("timedelta64")) return;
  coding.fills.push_back(not_a_time);
  if (!is_date) return;
  // Older versions of pandas name no unit, and mean nanoseconds.
  const std::size_t open = type.find('[');
  const std::string_view unit = open == std::string_view::npos
                                    ? "ns"
                                    : type.substr(open + 1, type.find_first_of(",]") - open - 1);
  // NumPy's M is a month, and its m is a minute.
  if (const auto seconds = seconds_in(unit == "m" ? "min" : lowercase(unit))) {
    coding.time = TimeScale{*seconds};
  } else {
    coding.why_not_dates =
        fmt::format("its type {} has no usual unit of fixed length", shown(type));
  }
}

}  // namespace shardgp
