#pragma once

#include <fmt/format.h>
#include <string>

namespace shardgp {

/// Formats a count with its noun, such as "1 column" or "3 columns".
std::string count_text(std::integral auto count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace shardgp
