#include "train/validation.hpp"

#include <cmath>
#include "data/principal_components.hpp"
#include "data/target_rows.hpp"
#include "methods/catalogue.hpp"
#include "model/mixed_targets.hpp"
#include "predict/rounds.hpp"

namespace shardgp {

ValidationData::ValidationData(const TableFiles& files, const SavedModel& model,
                               const Storage& storage, Team& team, const Notify& warn)
    : team_(team) {
  ModelTable table(files, model, WantedTargets::all, team, warn);
  selection_ = table.selection();
  shard_ =
      std::make_unique<Shard>(selection_.width(), table.table().share(team).count, storage, team);
  table.reader().read_share(team, [&](const Chunk& rows) {
    shard_->add(*rows.cells);
    return true;
  });
  table.count_dropped(team, warn);
  shard_->seal(team);
}

void ValidationData::require_each_target() const {
  std::vector<double> cells(selection_.targets.size());
  for_each_chunk(*shard_, team_, [&](const Chunk& rows) {
    for (std::size_t t = 0; t < cells.size(); ++t) {
      const auto own = (*rows.cells).row(selection_.placement(t).target).array();
      cells[t] += static_cast<double>(own.isFinite().count());
    }
  });
  team_.sum(cells);
  const auto empty = std::ranges::find(cells, 0);
  if (empty == cells.end()) return;
  fail(Fault::data, "the validation rows have no value of {}; hold out more rows, or none",
       shown(selection_.targets[empty - cells.begin()]));
}

void ValidationData::project(const Basis& basis, const Storage& storage) {
  shard_ = shard_of_scores(*shard_, selection_, basis, true, storage, team_);
  selection_ = selection_of_scores(selection_, basis);
}

Metrics ValidationData::score(const FittedGp& fitted, std::size_t target, ScoreSet score_set,
                              const Context& context, const Device& device) const {
  Predictors predictors;
  team_.together([&] {
    if (fitted.gp->mixing() == nullptr)
      return predictors.push_back(make_predictor(fitted, Cores(context), device));
    const ModelPredictors all = make_predictors(model_of(fitted), Cores(context));
    predictors.assign(all.predictors.begin(), all.predictors.end());
  });
  std::vector<std::unique_ptr<Scores>> scores;
  for (const auto& one : predictors) scores.push_back(Scores::of(one->spec().target, score_set));
  std::vector<double> cells(scores.size());
  AllRows all(*shard_);
  for_each_to_predict(predictors, context, all, [&](const Chunk& rows) {
    for (std::size_t t = 0; t < scores.size(); ++t) {
      const auto add = [&](const Chunk& own, TargetColumns columns) {
        scores[t]->add(*predictors[t], own, columns, context.threads);
        cells[t] += static_cast<double>(own.count());
      };
      with_values(rows, selection_.feature_count(), selection_.placement(target + t), add);
    }
  });
  team_.sum(cells);
  for (const auto& one : scores) one->sum_over(team_);
  return mean_metrics(scores, cells);
}

}  // namespace shardgp
