#pragma once

#include "data/selection.hpp"

namespace shardgp {

constexpr Index most_classes = 100;
constexpr Index most_levels = 1000;

/// Collects and counts the distinct labels of one column, over all ranks.
class LabelTally {
 public:
  struct Label {
    std::string text;
    bool is_word = false;
    Index first_row = 0;
    Index rows = 0;
  };

  explicit LabelTally(Index most) : most_(most) {}

  /// Counts the labels in one field of `rows`. Once there are more than `most` distinct labels, it
  /// stops counting and returns false.
  bool add(const Chunk& rows, Index field, const LabelCodes& words);
  /// Returns the labels of all ranks, in order of first appearance in the table. Collective.
  [[nodiscard]] std::vector<Label> gather(Team& team) const;

  /// Makes the labels the classes of `target`. Refuses too many or too few. Collective.
  void settle(Target& target, std::size_t column, Table& table, Team& team) const;

 private:
  Index most_;
  std::map<double, Label> labels_;
};

/// Returns the labels' texts: first the numbers in ascending order, then the words in sorted order.
Names sorted_texts(std::vector<LabelTally::Label> labels);

/// Reads the categorical columns, and sets the levels of their inputs in `selection`. Unless it is
/// named in `declared`, a column is refused if it holds mostly numbers, or so many different words
/// that they look like names. Collective.
void find_levels(Table& table, ColumnSelection& selection, const Names& declared, Team& team);

}  // namespace shardgp
