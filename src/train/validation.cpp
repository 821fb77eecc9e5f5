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
  shard_ = table.read_shard(storage, team, warn);
}

void ValidationData::require_each_target() const {
  const std::vector<Index> cells = column_statistics(*shard_, team_).count;
  for (std::size_t t = 0; t < selection_.targets.size(); ++t) {
    if (cells[selection_.placement(t).target] > 0) continue;
    fail(Fault::data, "the validation rows have no value of {}; hold out more rows, or none",
         shown(selection_.targets[t]));
  }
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
