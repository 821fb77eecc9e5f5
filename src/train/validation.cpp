#include "train/validation.hpp"

#include <cmath>
#include "predict/posterior.hpp"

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
                              int threads) const {
  std::unique_ptr<Posterior> posterior;
  team_.each([&] { posterior = std::make_unique<Posterior>(fitted); });
  const auto scores = Scores::of(*posterior, score_set);
  for_each_chunk(*shard_, team_, [&](const Chunk& rows) {
    scores->add(rows, selection_.placement(target), threads);
  });
  scores->sum_over(team_);
  return scores->metrics();
}

void EarlyStopping::observe(Index step, double nlpd, const ModelState& state) {
  checked_step = step;
  ++checks_since;
  if (!std::isfinite(nlpd) || (best_step > 0 && nlpd >= best_nlpd)) return;
  *this = {step, step, nlpd, 0, state};
}

StateDict EarlyStopping::save() const {
  StateDict entries = save_fields(*this);
  entries.nest("best", best.save());
  return entries;
}

EarlyStopping EarlyStopping::load(const StateDict& entries) {
  auto state = load_fields<EarlyStopping>(entries);
  state.best = ModelState::load(entries.part("best"));
  return state;
}

}  // namespace shardgp
