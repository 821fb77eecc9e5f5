#pragma once

#include "core/text.hpp"

/// Converts the forms in which Python stores text in NumPy's and pandas's files to UTF-8.
namespace shardgp {

std::string from_code_points(std::span<const std::int32_t> points);
std::string from_latin1(std::string_view text);

/// Returns the strings and numbers in a list that was pickled with protocol 0, in their order.
/// Nothing is run, and the result is empty if the pickle holds any other kind of object.
Names pickled_names(std::string_view pickle);

}  // namespace shardgp
