#include "train/validation.hpp"

#include <cmath>

namespace shardgp {

ValidationData::ValidationData(const std::string& path, const SavedModel& model,
                               const Storage& storage, Team& team)
    : team_(team) {
  Table table(TableFiles{{path}}, team);
  selection_ = match_columns(table, model, true);
  table.count_rows(team);
  shard_ = std::make_unique<Shard>(table, selection_.fields, storage, team,
                                   [&](const Chunk& rows, const Words& words) {
                                     check_targets(rows, selection_, model, table, words);
                                   });
}

Scores ValidationData::score(const Fitted& fitted, std::size_t target, int threads) const {
  std::unique_ptr<Posterior> posterior;
  team_.each([&] { posterior = std::make_unique<Posterior>(fitted); });
  const Placement placement = selection_.placements[target];
  Scores scores(fitted.gp->spec().target, false);
  for_each_chunk(*shard_, team_, [&](const Chunk& rows) {
    scores.add(posterior->predict(rows, placement, false, threads), rows, placement);
  });
  scores.sum_over(team_);
  return scores;
}

void EarlyStopping::observe(Index step, double nlpd, const Point& point) {
  checked_step = step;
  ++checks_since;
  if (!std::isfinite(nlpd) || (best_step > 0 && nlpd >= best_nlpd)) return;
  *this = {step, step, nlpd, 0, point};
}

Blocks EarlyStopping::save() const {
  Blocks blocks = save_fields(*this);
  blocks.nest("best", best.save());
  return blocks;
}

EarlyStopping EarlyStopping::load(const Blocks& blocks) {
  auto state = load_fields<EarlyStopping>(blocks);
  state.best = Point::load(blocks.part("best"));
  return state;
}

}  // namespace shardgp
