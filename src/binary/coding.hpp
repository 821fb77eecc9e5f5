#pragma once

#include <cmath>
#include <functional>

#include "core/text.hpp"

namespace shardgp {

/// The type in which a binary file stores a cell.
struct Storage {
  enum class Kind { integer, unsigned_integer, real, text };
  Kind kind = Kind::real;
  std::size_t bytes = 8;

  [[nodiscard]] bool is_text() const { return kind == Kind::text; }
  [[nodiscard]] bool is_float32() const { return kind == Kind::real && bytes == 4; }
};

/// A stored number. Unlike a double, this type holds every 64-bit integer exactly.
using Stored = long double;

/// A number x stands for the moment `origin` + x · `unit`, in seconds since 1970-01-01 00:00 UTC.
struct TimeScale {
  Stored unit = 1;
  Stored origin = 0;
};

/// How the cells that a binary file stores become the values of a column.
struct Coding {
  Storage storage;
  Stored wrap = 0;  ///< added to negative integers, if they stand for unsigned ones
  // A stored number is missing if it is one of `fills`, or lies outside the valid range.
  std::vector<Stored> fills = {};
  Stored lowest = -INFINITY;
  Stored highest = INFINITY;
  // Any other stored x means x · scale + offset.
  double scale = 1;
  double offset = 0;
  std::optional<TimeScale> time = {};
  std::optional<Names> levels = {};  ///< the words for 0, 1, …, if the numbers stand for words
  std::string missing_text = {};
  std::string why_not_dates = {};  ///< set for times that have to stay numbers

  [[nodiscard]] bool is_packed() const { return scale != 1 || offset != 0; }
};

/// Looks up a variable's attributes. Each function returns an empty result if there is none.
struct Attributes {
  std::function<std::vector<Stored>(const char*)> numbers;
  std::function<std::string(const char*)> text;
};

/// Returns the number that NetCDF puts into cells that are never written. A byte has too few values
/// to spare one, so readers assume none for it.
std::optional<Stored> netcdf_default_fill(Storage storage);

/// Returns the coding that attributes describe by the Climate and Forecast (CF) conventions.
/// `default_fill` applies if there is no attribute `_FillValue`.
Coding cf_coding(Storage storage, const Attributes& attributes, std::optional<Stored> default_fill);

/// If `type` is one of NumPy's types of time, such as datetime64[ns] or timedelta64[s], makes NaT a
/// missing value, and gives dates their scale.
void apply_numpy_time(std::string_view type, Coding& coding);

}  // namespace shardgp
