#include "decisions/suggestion_file.hpp"

#include "analysis/input_space.hpp"

namespace shardgp {
namespace {

Names copied_columns(ModelTable& candidates, const Names& kept) {
  const Table& table = candidates.table();
  const ColumnSelection& selection = candidates.selection();
  std::vector<std::size_t> columns = find_columns(table, kept, "--keep");
  for (const Field& field : std::span(selection.fields).first(selection.inputs.size())) {
    std::erase(columns, field.column);
    columns.push_back(field.column);
  }
  Names names;
  for (const std::size_t column : columns) names.push_back(table.names()[column]);
  return names;
}

}  // namespace

void write_runs(const Path& path, const std::vector<Input>& inputs, const Chunk& runs,
                const Notify& warn) {
  Matrix cells = input_values(inputs, runs);
  LabelCodes words;
  std::vector<OutputColumn> columns;
  for (Index k = 0; const Input& input : inputs) {
    const bool is_text = input.is_category() || input.kind == Input::Kind::date;
    columns.push_back({input.column, is_text ? &words : nullptr});
    for (double& cell : cells.row(k++)) {
      if (!is_text || std::isnan(cell)) continue;
      cell =
          words.word_code(input.is_category() ? input.levels[std::lround(cell)] : time_text(cell));
    }
  }
  const auto writer = TableWriter::to(path, columns, warn);
  writer->open();
  writer->append(writer->encode(cells));
  writer->commit();
}

CandidateCopier::CandidateCopier(ModelTable& candidates, const Names& kept, Path path)
    : path_(std::move(path)),
      inputs_(candidates.selection().inputs),
      columns_(candidates.table(), copied_columns(candidates, kept), TableWriter::is_text(path_)) {}

void CandidateCopier::write(const Chunk& runs, const Notify& warn) {
  // A table without a header has only numbers for its columns' names.
  std::vector<OutputColumn> columns = columns_.before({});
  for (std::size_t k = 0; k < inputs_.size(); ++k)
    columns[columns.size() - inputs_.size() + k].name = inputs_[k].column;
  const auto writer = TableWriter::to(path_, columns, warn);
  // A compressed table is much faster to read in the order of its rows.
  std::map<Index, std::string> encoded;
  for (const Index row : runs.number) encoded.try_emplace(row);
  for (auto& [row, bytes] : encoded) bytes = writer->encode(columns_.read({row, 1}));
  writer->open();
  for (const Index row : runs.number) writer->append(encoded[row]);
  writer->commit();
}

}  // namespace shardgp
