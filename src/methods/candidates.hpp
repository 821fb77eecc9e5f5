#pragma once

#include "options/option.hpp"

namespace shardgp {

/// The value of `--method` that tries several.
constexpr const char* best_method = "best";

/// A kind of model that `--method best` tries.
struct Candidate {
  std::string name;
  OptionMap options;  ///< These take the place of the user's.
  /// The steps of its first trial, which double in each later one. With 0 it is trained only once,
  /// to its usual end.
  Index first_steps = 0;
  /// Whether a short trial says little about where it ends, so that it always gets a second.
  bool starts_slowly = false;
  /// Whether the winner needs a set number of steps. Otherwise it trains until it has converged.
  bool may_overfit = false;
  /// If this names an earlier candidate, it is tried only if that one began better than `auto`.
  std::string builds_on = {};

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("name", self.name);
    field("first_steps", self.first_steps);
    field("starts_slowly", self.starts_slowly);
    field("may_overfit", self.may_overfit);
    field("builds_on", self.builds_on);
  }
};

/// Returns the candidates for a table of this many rows, with `auto` first and then the most
/// promising. None changes an option that the user has `given`. Some may not suit the targets or
/// the other options, which shows when they are tried.
std::vector<Candidate> candidates_for(const OptionMap& given, Index rows);

/// Refuses an option of one method if no candidate has that method.
void require_use_of_own_options(const OptionMap& given, const std::vector<Candidate>& candidates);

/// Returns the options without those that belong to another method than the one that they name.
OptionMap without_other_methods_options(OptionMap given);

}  // namespace shardgp
