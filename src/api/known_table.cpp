#include "api/known_table.hpp"

#include "api/matrix_source.hpp"
#include "data/row_reader.hpp"

namespace shardgp {
namespace {

// Describes the columns of `x`, followed by those of `y`.
std::vector<Column> columns_for(const Model& whole, const SavedModel& part, const MatrixRef& x,
                                const MatrixRef& y, const std::string& weight_column) {
  std::vector<Column> columns = whole.inputs();
  if (x.rows() == 0) return columns;
  const auto add = [&](const std::string& name) {
    // A column that is also an input is read from there, and its name must stay unique.
    columns.push_back({std::ranges::count(columns, name, &Column::name) > 0 ? "" : name});
  };
  const TargetColumns at =
      whole.parts().placement(x.leftCols(x.cols() - (weight_column.empty() ? 0 : 1)));
  if (at.offset != TargetColumns::absent) add(whole.offset_column());
  if (at.noise != TargetColumns::absent) add(whole.noise_column());
  if (!weight_column.empty()) add(weight_column);
  if (y.cols() != std::ssize(part.targets)) {
    fail(Fault::data, "y has {}, but needs one for each target: {}", count_of(y.cols(), "column"),
         some_of(part.target_names()));
  }
  for (const Target& target : targets_of(part)) columns.push_back({target.name, target.labels});
  return columns;
}

}  // namespace

std::unique_ptr<Source> table_for(const Model& whole, const SavedModel& part, const MatrixRef& x,
                                  const MatrixRef& y, ReadOptions reading, Team& team,
                                  const std::string& weight_column) {
  std::vector<Column> columns;
  team.each([&] { columns = columns_for(whole, part, x, y, weight_column); });
  const Names& marks = whole.parts().usage.missing;
  reading.missing.insert(reading.missing.end(), marks.begin(), marks.end());
  Names targets;
  return matrix_source(x, y, columns, reading, team, targets);
}

}  // namespace shardgp
