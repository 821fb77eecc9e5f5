#include "plot/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shardgp::plot {
namespace {

bool starts_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

int characters(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, starts_a_character));
}

std::string shortened(std::string_view text, int most) {
  if (characters(text) <= most) return std::string(text);
  const auto* const cut = std::ranges::find_if(
      text, [&most](char byte) { return starts_a_character(byte) && --most == 0; });
  return std::string(text.begin(), cut) + "…";
}

}  // namespace shardgp::plot
