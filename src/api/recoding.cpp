#include "api/matrix_source.hpp"
#include "api/parts.hpp"
#include "tables/table.hpp"

namespace shardgp {
namespace {

// One column of a table in memory, on its way to the model's coding.
class Recoder {
 public:
  Recoder(const Model& model, const Column& given, bool allow_unseen, LabelCodes& words)
      : wanted_{given.name}, words_(words) {
    for (const auto* columns : {&model.targets(), &model.inputs()}) {
      const auto found = std::ranges::find(*columns, given.name, &Column::name);
      if (found == columns->end()) continue;
      wanted_ = *found;
      is_input_ = columns == &model.inputs();
    }
    allows_unseen_ = allow_unseen && is_input_;
    // A source turns dates and their texts into days, and leaves numbers as they are.
    comes_in_days_ = given.is_date || (wanted_.is_date && !given.levels.empty());
    for (std::size_t i = 0; i < wanted_.levels.size(); ++i)
      positions_[words.code(wanted_.levels[i])] = static_cast<double>(i);
  }

  [[nodiscard]] Field field(std::size_t column) const {
    return {column, !wanted_.levels.empty(), true, wanted_.is_date};
  }

  // Converts a cell that was read from `row` of `table`.
  double operator()(double cell, Table& table, Index row) const {
    if (wanted_.levels.empty() || std::isnan(cell))
      return comes_in_days_ ? cell * seconds_a_day : cell;
    if (const auto found = positions_.find(cell); found != positions_.end()) return found->second;
    if (allows_unseen_) return Model::unseen_level;
    fail(Fault::data,
         "{}, column {}: {} is not one of the levels that the model was trained on: {}{}",
         table.locate(row), shown(wanted_.name), shown(words_.text(cell)), some_of(wanted_.levels),
         is_input_ ? "; to predict it as a new level, set allow_unseen" : "");
  }

 private:
  Column wanted_;  // the model's input or target of the same name, or else a column of numbers
  const LabelCodes& words_;
  std::map<double, double> positions_;  // of the levels, by their codes
  bool is_input_ = false;
  bool allows_unseen_ = false;
  bool comes_in_days_ = false;
};

}  // namespace

void Model::fill_recoded(const MatrixRef& table, const std::vector<Column>& columns,
                         const std::string& missing, bool allow_unseen, Matrix& out) const {
  if (std::ssize(columns) != table.cols()) {
    fail(Fault::data, "`columns` describes {}, but the table has {}",
         count_of(std::ssize(columns), "column"), table.cols());
  }
  if (table.size() == 0) return;
  ReadOptions reading{.missing = parts_->usage.missing, .date_format = parts_->usage.date_format};
  std::ranges::move(split_list(missing), std::back_inserter(reading.missing));
  LabelCodes words;
  std::vector<Recoder> recoders;
  std::vector<Field> fields;
  for (const Column& given : columns)
    fields.push_back(recoders.emplace_back(*this, given, allow_unseen, words).field(fields.size()));

  Reducer alone;
  Team team(alone);
  Table rows(matrix_source(table, columns, reading));
  rows.count_rows(team);
  Chunk chunk;
  const Index size = rows_per_chunk(table.cols());
  for (Index first = 0; first < table.rows(); first += size) {
    rows.read(first, std::min(size, table.rows() - first), fields, chunk, words);
    for (Index c = 0; c < table.cols(); ++c) {
      for (Index i = 0; i < chunk.count(); ++i)
        out(first + i, c) = recoders[c](chunk.cells(c, i), rows, first + i);
    }
  }
}

}  // namespace shardgp
