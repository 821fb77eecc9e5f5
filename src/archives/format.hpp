#pragma once

#include <functional>
#include <vector>
#include "core/state_dict.hpp"

namespace shardgp {

/// The version of the files that this release writes.
constexpr int format_version = 2;

/// Changes the entries of a model or a checkpoint from one format version to the next.
using Upgrade = std::function<void(StateDict& entries)>;

/// A format version, with the upgrades that lead to it from every earlier version.
struct Format {
  std::vector<Upgrade>
      upgrades;  ///< The first leads from version 1 to 2, the next to 3, and so on.

  [[nodiscard]] int version() const { return static_cast<int>(upgrades.size()) + 1; }

  /// Brings entries that were written in version `from` to this version.
  void upgrade(StateDict& entries, int from) const;
};

const Format& current_format();

/// Adds an entry, such as `design/neighbours`, to every target of a model that was trained on a
/// table. It is meant for use in an upgrade.
void add_to_each_target(StateDict& entries, const std::string& name, const StateDict::Value& value);

}  // namespace shardgp
