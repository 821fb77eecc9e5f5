#include "analysis/predictor.hpp"

#include <algorithm>

#include "analysis/rounds.hpp"
#include "linalg/blas.hpp"

namespace shardgp {

Predictor::Predictor(const Path& model, int threads, Team& team, Notify warn)
    : source_(model),
      threads_(threads),
      team_(team),
      warn_(std::move(warn)),
      model_(SavedModel::load(team.from_leader([&] { return read_model(model, warn_).blocks; }))) {
  blas::use_one_thread();
  team.each([&] {
    for (const auto& target : model_.targets)
      posteriors_.push_back(std::make_unique<Posterior>(target.fitted));
  });
}

// `labels` receives each classifier's words.
std::vector<OutputColumn> Predictor::output_columns(std::vector<Words>& labels) const {
  labels.resize(posteriors_.size());
  std::vector<OutputColumn> columns;
  for (std::size_t i = 0; i < posteriors_.size(); ++i) {
    const Target& target = model_.spec(i).target;
    const std::string prefix = posteriors_.size() > 1 ? target.name + '_' : "";
    if (target.labels.empty()) {
      for (const char* name :
           {"mean", "variance", "lower", "upper", "latent_mean", "latent_variance"}) {
        columns.push_back({prefix + name});
      }
      continue;
    }
    const bool numeric = std::ranges::all_of(
        target.labels, [](const auto& label) { return parse_number(label).has_value(); });
    columns.push_back({prefix + "label", numeric ? nullptr : &labels[i]});
    for (Index c = 0; c < target.codes.size(); ++c) {
      labels[i].define(target.codes[c], target.labels[c]);
      columns.push_back({fmt::format("{}p_{}", prefix, target.labels[c])});
    }
  }
  return columns;
}

Index Predictor::predict(const TableFiles& inputs, const Path& output) {
  refuse_overwriting(output, inputs.paths);
  refuse_overwriting(output, {source_, source_ / run_file::model, source_ / run_file::checkpoint});
  ModelTable table(inputs, model_, false, team_, warn_);
  const Selection& selection = table.selection();
  std::vector<Words> labels;
  const std::vector<OutputColumn> columns = output_columns(labels);
  const auto produce = [&](RowRange range) {
    const Chunk& chunk = table.read(range);
    Matrix cells(std::ssize(columns), range.count);
    Index at = 0;
    for (std::size_t t = 0; t < posteriors_.size(); ++t) {
      const Predictions predicted =
          posteriors_[t]->predict(chunk, selection.placements[t], true, threads_);
      const Vector& codes = model_.spec(t).target.codes;
      if (codes.size() > 0) {
        for (Index i = 0; i < range.count; ++i) cells(at, i) = codes[most_probable(predicted, i)];
        ++at;
      }
      cells.middleRows(at, predicted.numbers.cols()) = predicted.numbers.transpose();
      at += predicted.numbers.cols();
    }
    return cells;
  };
  write_in_rounds(table.rows(), rows_per_chunk(selection.width()), team_,
                  *TableWriter::to(output, columns), produce);
  return table.rows();
}

Assessment Predictor::evaluate(const TableFiles& inputs) {
  ModelTable table(inputs, model_, true, team_, warn_);
  const Selection& selection = table.selection();
  std::vector<Scores> scores;
  for (const auto& posterior : posteriors_) scores.emplace_back(posterior->spec().target, true);
  const RowRange mine = share_of(table.rows(), team_.size(), team_.rank());
  Index next = mine.first;
  team_.work_through([&] {
    const Chunk& chunk =
        table.read({next, std::min(rows_per_chunk(selection.width()), mine.end() - next)});
    for (std::size_t t = 0; t < scores.size(); ++t) {
      const Placement placement = selection.placements[t];
      scores[t].add(posteriors_[t]->predict(chunk, placement, true, threads_), chunk, placement);
    }
    next += chunk.count();
    return next < mine.end();
  });

  Assessment result{table.rows(), {}};
  for (std::size_t t = 0; t < scores.size(); ++t) {
    scores[t].sum_over(team_);
    result.targets.emplace_back(selection.targets[t], scores[t].figures());
  }
  return result;
}

}  // namespace shardgp
