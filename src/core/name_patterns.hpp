#pragma once

#include "core/text.hpp"

namespace shardgp {

/// Returns the positions in `names` of a range such as `x1:x9`, or of a pattern such as `x*`, in
/// which `*` stands for any text and `?` for one character. The ends of a range may be numbers from
/// 1. The result is empty if `item` is neither, or matches nothing.
///
/// Look for a name that equals `item` first, because that wins.
std::vector<std::size_t> match_names(const Names& names, const std::string& item);

}  // namespace shardgp
