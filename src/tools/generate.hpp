#pragma once

#include <optional>

#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/team.hpp"
#include "files/file.hpp"

namespace shardgp {

/// The options for a synthetic regression table. Each row depends only on the seed and on its
/// number.
struct GeneratorOptions {
  std::string problem;
  Index rows = 0;
  std::uint64_t seed = 0;
  std::optional<double> noise;       ///< A standard deviation that replaces the problem's own.
  Index extra_features = 0;          ///< The number of added inputs that do not affect the target.
  std::optional<Index> points = {};  ///< The number of targets of a curve.
};

/// Returns each problem's name and a short description.
std::vector<std::pair<std::string, std::string>> list_problems();

/// Writes the synthetic table to `output`. Collective.
void generate_table(const GeneratorOptions& options, const Path& output, Team& team,
                    const Notify& warn);

}  // namespace shardgp
