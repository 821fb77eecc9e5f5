#pragma once

#include <optional>

#include "core/random.hpp"
#include "core/team.hpp"
#include "files/file.hpp"

namespace shardgp {

/// A synthetic regression table. Each row depends only on the seed and on its number.
struct GeneratorOptions {
  std::string problem;
  Index rows = 0;
  std::uint64_t seed = 0;
  std::optional<double> noise;  ///< its standard deviation, if not the problem's own
  Index extra_features = 0;     ///< that have no effect on the target
};

/// Each problem's name and a few words on it.
std::vector<std::pair<std::string, std::string>> list_problems();

/// Collective.
void generate_table(const GeneratorOptions& options, const Path& output, Team& team);

}  // namespace shardgp
