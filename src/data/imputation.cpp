#include "data/imputation.hpp"

#include "data/column_statistics.hpp"

namespace shardgp {

void plan_imputation(Table& table, ColumnSelection& selection, Team& team) {
  std::vector<Input> inputs = selection.inputs;
  const std::vector<Field> fields = selection.fields_with_gaps();
  // The first target's values are replaced by zeros, so that it counts the rows that are used.
  const Index counter = std::ssize(inputs);
  const ValueScan scan = [&](const auto& visit) {
    scan_share(table, fields, team, [&](Chunk& rows, const LabelCodes& /*words*/) {
      rows.keep([&](Index i) { return selection.is_used(rows, i); });
      (*rows.cells).row(counter).setZero();
      // A negative weight is refused, with its line, when the rows are loaded.
      if (selection.has_weights)
        (*rows.cells).bottomRows(1) = (*rows.cells).bottomRows(1).cwiseAbs();
      visit(*rows.cells);
      return true;
    });
  };
  const Index last = std::ssize(fields) - 1;
  const ColumnStatistics present = column_statistics(
      scan, last + 1, selection.has_weights ? std::optional(last) : std::nullopt, team);
  if (!(present.weight[counter] > 0)) return;  // reading the rows will say why there are none
  for (Index k = 0; k < std::ssize(inputs); ++k) {
    Input& input = inputs[k];
    if (present.weight[k] == 0) {
      fail(Fault::data, "{}: every value of {} is missing; leave the column out with --ignore",
           table.title(), shown(input.column));
    }
    input.marks_missing = present.weight[k] < present.weight[counter];
    if (input.marks_missing &&
        (input.kind == Input::Kind::longitude || input.kind == Input::Kind::latitude)) {
      fail(Fault::data,
           "{}: some values of {} are missing, and --impute cannot guess a place; leave those rows "
           "out of the table",
           table.title(), shown(input.column));
    }
    if (!input.is_category()) {
      input.fill = present.mean[k];
    } else if (input.marks_missing) {
      std::erase(input.levels, Input::missing_level);
      input.levels.emplace_back(Input::missing_level);
    }
  }
  selection.set_inputs(std::move(inputs));
}

}  // namespace shardgp
