#include "train/validation.hpp"

#include <cmath>
#include "methods/catalogue.hpp"
#include "predict/rounds.hpp"

namespace shardgp {

ValidationData::ValidationData(const TableFiles& files, const SavedModel& model,
                               const Storage& storage, Team& team, const Notify& warn)
    : team_(team) {
  ModelTable table(files, model, true, team, warn);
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

Metrics ValidationData::score(const FittedGp& fitted, std::size_t target, ScoreSet score_set,
                              const Context& context, const Device& device) const {
  std::shared_ptr<const Predictor> predictor;
  team_.together([&] { predictor = make_predictor(fitted, Cores(context), device); });
  const auto scores = Scores::of(predictor->spec().target, score_set);
  AllRows all(*shard_);
  for_each_to_predict({predictor}, context, all, [&](const Chunk& rows) {
    scores->add(*predictor, rows, selection_.placement(target), context.threads);
  });
  scores->sum_over(team_);
  return scores->metrics();
}

}  // namespace shardgp
