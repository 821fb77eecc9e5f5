#pragma once

#include <functional>
#include <vector>
#include "core/state_dict.hpp"

namespace shardgp {

/// The version of the files that this release writes.
constexpr int format_version = 1;

/// Changes the entries of a model or a checkpoint from one format version to the next.
using Upgrade = std::function<void(StateDict& entries)>;

/// A format version, and the way to it from every earlier one.
struct Format {
  std::vector<Upgrade>
      upgrades;  ///< The first leads from version 1 to 2, the next to 3, and so on.

  [[nodiscard]] int version() const { return static_cast<int>(upgrades.size()) + 1; }

  /// Brings entries that were written in version `from` to this version.
  void upgrade(StateDict& entries, int from) const;
};

const Format& current_format();

/// For an upgrade: gives every target of a table's model a new entry, such as `design/neighbours`.
void add_to_each_target(StateDict& entries, const std::string& name, const StateDict::Value& value);

}  // namespace shardgp
