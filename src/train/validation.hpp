#pragma once

#include "data/model_table.hpp"
#include "data/shard.hpp"
#include "metrics/scores.hpp"
#include "model/fitted_gp.hpp"

namespace shardgp {

/// Held-out rows, sharded like the training rows.
class ValidationData {
 public:
  /// Collective.
  ValidationData(const TableFiles& files, const SavedModel& model, const Storage& storage,
                 Team& team, const Notify& warn);
  ValidationData(std::unique_ptr<Shard> rows, ColumnSelection selection, Team& team)
      : team_(team), selection_(std::move(selection)), shard_(std::move(rows)) {}

  /// Collective. All ranks get the same figures.
  [[nodiscard]] Metrics score(const FittedGp& fitted, std::size_t target, ScoreSet score_set,
                              int threads) const;
  [[nodiscard]] Index fingerprint() const { return shard_->fingerprint(); }
  [[nodiscard]] Index own_rows() const { return shard_->range().count; }

 private:
  Team& team_;
  ColumnSelection selection_;
  std::unique_ptr<Shard> shard_;
};

/// The best model so far by held-out NLPD, and how long it has stood.
struct EarlyStopping {
  Index checked_step = 0;
  Index best_step = 0;  ///< 0 if there is no best yet
  double best_nlpd = 0;
  Index checks_since = 0;
  ModelState best;

  void observe(Index step, double nlpd, const ModelState& state);

  [[nodiscard]] StateDict save() const;
  static EarlyStopping load(const StateDict& entries);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("checked_step", self.checked_step);
    field("best_step", self.best_step);
    field("best_nlpd", self.best_nlpd);
    field("checks_since", self.checks_since);
  }
};

}  // namespace shardgp
