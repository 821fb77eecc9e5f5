#include "core/name_patterns.hpp"

#include <fnmatch.h>

#include <boost/algorithm/string/replace.hpp>

namespace shardgp {

std::vector<std::size_t> match_names(const Names& names, const std::string& item) {
  std::vector<std::size_t> found;
  // The names at the ends may have colons of their own, so each colon is tried.
  for (auto colon = item.find(':'); colon != std::string::npos; colon = item.find(':', colon + 1)) {
    const auto first = find_name(names, trim(item.substr(0, colon)), true);
    const auto last = find_name(names, trim(item.substr(colon + 1)), true);
    if (colon == 0 || colon + 1 == item.size() || !first || !last) continue;
    for (std::size_t c = *first; c <= *last; ++c) found.push_back(c);
    return found;
  }
  if (item.find_first_of("*?") == std::string::npos) return found;
  // Square brackets are common in names, as in "T [K]", so they match only themselves.
  const std::string pattern = boost::replace_all_copy(folded(item), "[", "[[]");
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (!names[c].empty() && fnmatch(pattern.c_str(), folded(names[c]).c_str(), FNM_NOESCAPE) == 0)
      found.push_back(c);
  }
  return found;
}

}  // namespace shardgp
