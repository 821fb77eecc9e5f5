#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"

namespace shardgp {

/// Detects rows in which an input lies outside its training range by more than a quarter of that
/// range.
class ExtrapolationCheck {
 public:
  explicit ExtrapolationCheck(const SavedModel& model)
      : model_(model), features_(model.spec().features) {}

  /// Chunks must come in the order of their rows.
  void add(const Chunk& rows);
  /// Returns a warning about the rows that were found, or "" if there were none. Collective.
  [[nodiscard]] std::string conclude(Table& table, Team& team) const;

 private:
  struct Tally {
    Index rows = 0;
    Index first_row = std::numeric_limits<Index>::max();
    std::size_t input = 0;
    double value = 0;
  };

  const SavedModel& model_;
  const Features& features_;
  Tally tally_;
};

/// Formats a number or a date as a user would write it.
std::string value_text(const Input& input, double value);

}  // namespace shardgp
