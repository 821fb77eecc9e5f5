#pragma once

#include "train/selection.hpp"
#include "train/shard.hpp"

namespace shardgp {

constexpr Index most_classes = 100;

/// Every distinct label of one target, over all ranks.
class LabelTally {
 public:
  /// Looks no further once it has one label more than `most`.
  explicit LabelTally(Index most) : most_(most) {}

  void add(const Chunk& rows, Index field, const Words& words);
  /// Collective. Sets the target's labels: numbers in order, then words in order. Refuses too many
  /// or too few.
  void settle(Target& target, Table& table, Team& team);

 private:
  struct Label {
    Index first_row;
    std::string text;
    bool is_word;
  };
  Index most_;
  std::map<double, Label> labels_;
};

/// Each column's mean, standard deviation and range, the same to the last bit on any number of
/// ranks.
struct Moments {
  Vector mean;
  Vector sd;
  Vector lowest;
  Vector highest;
};

/// Collective. The columns marked in `logs` are measured after a logarithm.
Moments measure(const Shard& shard, const std::vector<bool>& logs, Team& team);

/// Collective. Up to `count` rows from all over the table, the same on every rank.
Chunk subsample(const Shard& shard, Index count, std::uint64_t seed, Team& team);

}  // namespace shardgp
