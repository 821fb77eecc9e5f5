#include "predict/rounds.hpp"

#include <algorithm>

namespace shardgp {

// Ranks that need each other's rows work in step. Otherwise each goes at its own pace.
void for_each_to_predict(const Predictors& predictors, const Context& context,
                         const std::function<const Chunk*()>& next,
                         const std::function<void(const Chunk&)>& visit) {
  Team& team = context.team;
  if (std::ranges::none_of(predictors, &MarginalPredictor::is_spread)) {
    return team.work_through([&] {
      const Chunk* rows = next();
      if (rows != nullptr) visit(*rows);
      return rows != nullptr;
    });
  }
  const Chunk none;
  for (const Chunk* rows = &none;;) {
    team.each([&] { rows = rows != nullptr ? next() : nullptr; });
    if (!team.any(rows != nullptr)) return;
    if (team.stopping()) throw Stopped();
    for (const auto& predictor : predictors)
      predictor->fetch_for(rows != nullptr ? *rows : none, context);
    team.each([&] {
      if (rows != nullptr) visit(*rows);
    });
  }
}

void for_each_to_predict(const Predictors& predictors, const Context& context, Rows& rows,
                         const std::function<void(const Chunk&)>& visit) {
  rows.rewind();
  for_each_to_predict(
      predictors, context, [&] { return rows.next(); }, visit);
}

}  // namespace shardgp
