#pragma once

#include "data/selection.hpp"

namespace shardgp {

constexpr Index most_classes = 100;
constexpr Index most_levels = 1000;

/// Every distinct label of one column, over all ranks.
class LabelTally {
 public:
  struct Label {
    std::string text;
    bool is_word = false;
    Index first_row = 0;
    Index rows = 0;
  };

  explicit LabelTally(Index most) : most_(most) {}

  /// False once it has more labels than `most`, and then looks no further.
  bool add(const Chunk& rows, Index field, const LabelCodes& words);
  /// Collective. In the order of their first rows.
  [[nodiscard]] std::vector<Label> gather(Team& team) const;

  /// Collective. Sets the target's labels. Refuses too many or too few.
  void settle(Target& target, std::size_t column, Table& table, Team& team) const;

 private:
  Index most_;
  std::map<double, Label> labels_;
};

/// Numbers in order, then words in order.
Names sorted_texts(std::vector<LabelTally::Label> labels);

/// Collective. Reads the categories' columns, and gives the inputs their levels. Unless `declared`
/// names it, a column is refused if it turns out to hold mostly numbers, or a word for each row.
void find_levels(Table& table, ColumnSelection& selection, const Names& declared, Team& team);

}  // namespace shardgp
