#include "io/source.hpp"

#include <algorithm>
#include <array>

#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace shardgp {

double Words::code(std::string_view word) {
  const double code = 0x1p52 + static_cast<double>(hash_bytes(word) >> 12U);
  words_.try_emplace(code, word);
  return code;
}

std::string Words::text(double code) const {
  const auto found = words_.find(code);
  return found != words_.end() ? found->second : fmt::format("{}", code);
}

bool marks_missing(std::string_view cell) {
  constexpr std::array markers = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "?"};
  return cell.size() <= 4 && std::ranges::count(markers, lowercase(cell)) > 0;
}

void Source::refuse_cell(const std::string& place, std::size_t column,
                         std::string_view cell) const {
  const std::string cause =
      marks_missing(cell)
          ? fmt::format("the value is missing{}; fill it in or remove the row",
                        cell.empty() ? "" : fmt::format(" ({})", shown(cell)))
          : fmt::format("{} is not a {}number; correct it, or train without the column (--ignore)",
                        shown(cell), parse_number(cell) ? "finite " : "");
  fail(Fault::data, "{}, column {} ({}): {}", place, column + 1, shown(names()[column]), cause);
}

}  // namespace shardgp
