// What the commands do to a table before they predict its rows, for a table in memory.
#include <numeric>

#include "analysis/extrapolation.hpp"
#include "api/matrix_source.hpp"
#include "api/parts.hpp"
#include "api/wording.hpp"

namespace shardgp {
namespace {

// Returns the model's input or target called `name`. Any other column holds numbers.
Column column_called(const Model& model, const std::string& name) {
  for (const auto* columns : {&model.inputs(), &model.targets()}) {
    const auto found = std::ranges::find(*columns, name, &Column::name);
    if (found != columns->end()) return *found;
  }
  return {name};
}

// Replaces the codes of labels with their positions among the levels of `wanted`.
void find_positions(const Column& wanted, Table& table, Index first, LabelCodes& words,
                    Eigen::Ref<Vector> cells) {
  std::map<double, double> positions;
  for (std::size_t i = 0; i < wanted.levels.size(); ++i)
    positions[words.code(wanted.levels[i])] = static_cast<double>(i);
  for (Index i = 0; i < cells.size(); ++i) {
    if (std::isnan(cells[i])) continue;
    const auto found = positions.find(cells[i]);
    if (found == positions.end()) {
      fail(Fault::data,
           "{}, column {}: {} is not one of the levels that the model was trained on: {}",
           table.locate(first + i), shown(wanted.name), shown(words.text(cells[i])),
           some_of(wanted.levels));
    }
    cells[i] = found->second;
  }
}

}  // namespace

void Model::fill_recoded(const MatrixRef& table, const std::vector<Column>& columns,
                         const std::string& missing, Matrix& out) const {
  if (std::ssize(columns) != table.cols()) {
    fail(Fault::data, "`columns` describes {}, but the table has {}",
         count_text(columns.size(), "column"), table.cols());
  }
  if (table.size() == 0) return;
  ReadOptions reading{.missing = parts_->usage.missing};
  std::ranges::move(split_list(missing), std::back_inserter(reading.missing));
  std::vector<Column> wanted;
  std::vector<Field> fields;
  for (const Column& given : columns) {
    const Column& column = wanted.emplace_back(column_called(*this, given.name));
    fields.push_back({fields.size(), !column.levels.empty(), true, column.is_date});
  }

  Reducer alone;
  Team team(alone);
  Table rows(matrix_source(table, columns, reading));
  rows.count_rows(team);
  Chunk chunk;
  LabelCodes words;
  const Index size = rows_per_chunk(table.cols());
  for (Index first = 0; first < table.rows(); first += size) {
    rows.read(first, std::min(size, table.rows() - first), fields, chunk, words);
    auto part = out.middleRows(first, chunk.count());
    part = (*chunk.cells).transpose();
    for (Index c = 0; c < table.cols(); ++c) {
      if (fields[c].label) find_positions(wanted[c], rows, first, words, part.col(c));
      // The source has turned dates and their texts into days, and has left numbers as they are.
      if (columns[c].is_date || (wanted[c].is_date && !columns[c].levels.empty()))
        part.col(c) *= seconds_a_day;
    }
  }
}

std::string Model::extrapolation_warning(const MatrixRef& x) const {
  std::ignore = parts_->placement(x);  // refuses a wrong shape
  if (x.rows() == 0) return "";
  const Vector& lowest = parts_->spec().features.lowest;
  ExtrapolationCheck check(*parts_);
  Chunk chunk;
  const Index size = rows_per_chunk(lowest.size());
  for (Index first = 0; first < x.rows(); first += size) {
    chunk.shape(lowest.size(), std::min(size, x.rows() - first));
    std::iota(chunk.number.begin(), chunk.number.end(), first);
    (*chunk.cells).colwise() = lowest;
    for (Index k = 0; k < std::ssize(inputs()); ++k) {
      const Input& input = parts_->inputs[k];
      for (Index i = 0; i < chunk.count() && !input.is_category(); ++i) {
        const double cell = x(first + i, k) / (inputs()[k].is_date ? seconds_a_day : 1);
        if (!std::isnan(cell)) chunk.cells(input.first, i) = cell;
      }
    }
    check.add(chunk);
  }
  Reducer alone;
  Team team(alone);
  Table table(matrix_source(x, inputs(), {}));
  table.count_rows(team);
  return check.conclude(table, team);
}

}  // namespace shardgp
