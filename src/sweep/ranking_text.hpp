#pragma once

#include "sweep/race.hpp"

namespace shardgp {

/// Returns the table of a race's candidates for the terminal, and says why if the winner does not
/// have the lowest score.
std::string ranking_text(const Race& race);

}  // namespace shardgp
