#pragma once

#include "binary/coding.hpp"

namespace shardgp {

/// Returns the length of a unit of time, such as "hours" or "ms". Months and years have none.
std::optional<Stored> seconds_in(std::string_view unit);

/// Parses units such as "hours since 1900-1-1 00:00:0.0 -6:00". In the mixed calendar, which is
/// NetCDF's default, a date before 15 October 1582 is a Julian one.
std::optional<TimeScale> parse_time_units(std::string_view units, bool is_mixed_calendar);

/// Formats seconds since 1970 as an ISO 8601 date, with the time to the microsecond unless it is
/// midnight. Returns nothing outside the years 0 to 9999.
std::optional<std::string> moment_text(Stored seconds);

}  // namespace shardgp
