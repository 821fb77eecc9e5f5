#include "analysis/extrapolation.hpp"

#include "core/bytes.hpp"

namespace shardgp {

void ExtrapolationCheck::add(const Chunk& rows) {
  for (Index i = 0; i < rows.count(); ++i) {
    for (std::size_t k = 0; k < model_.inputs.size(); ++k) {
      if (model_.inputs[k].is_category()) continue;
      const Index c = model_.inputs[k].first;
      const double margin = (features_.highest[c] - features_.lowest[c]) / 4;
      const double x = features_.as_in_training(c, rows.cells(c, i));
      if (x >= features_.lowest[c] - margin && x <= features_.highest[c] + margin) continue;
      if (tally_.rows++ == 0) tally_ = {1, rows.number[i], k, rows.cells(c, i)};
      break;
    }
  }
}

std::string ExtrapolationCheck::conclude(Table& table, Team& team) const {
  const auto all =
      from_bytes<Tally>(team.concatenate(std::string(bytes_of(std::span(&tally_, 1)))));
  Index rows = 0;
  for (const Tally& tally : all) rows += tally.rows;
  if (rows == 0) return "";
  const Tally first = std::ranges::min(all, {}, &Tally::first_row);
  const Input& input = model_.inputs[first.input];
  return fmt::format(
      "{} of {} rows lie far outside the training inputs, where the model can only extrapolate. "
      "The first is {}: {} is {}, and its training range is {} to {}",
      rows, table.rows(), table.locate(first.first_row), shown(input.column),
      value_text(input, first.value), value_text(input, features_.lowest[input.first]),
      value_text(input, features_.highest[input.first]));
}

std::string value_text(const Input& input, double value) {
  return input.kind == Input::Kind::date ? time_text(value) : fmt::format("{:.6g}", value);
}

}  // namespace shardgp
