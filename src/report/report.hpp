#pragma once

#include "analysis/assessment.hpp"

namespace shardgp {

/// The HTML of `evaluate --report`. Its size does not depend on the number of rows.
std::string report(const Surrogate& surrogate, const Assessment& assessment);

}  // namespace shardgp
