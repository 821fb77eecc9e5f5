#pragma once

#include "analysis/input_space.hpp"
#include "options/option.hpp"

/// The tables of `--bounds` and `--inputs`, which say how a model's inputs vary.
namespace shardgp {

Option bounds_option();
Option distributions_option();

/// Applies the table of bounds at `path`, unless that is empty. If `space` has no model, the table
/// also defines its inputs. Collective.
void read_bounds(const std::string& path, InputSpace& space, Team& team, const Notify& warn);

/// Applies the table of distributions at `path`, unless that is empty. Collective.
void read_distributions(const std::string& path, InputSpace& space, Team& team, const Notify& warn);

}  // namespace shardgp
