#pragma once

#include "model/state.hpp"

namespace shardgp {

/// The best model so far by held-out NLPD, and the number of validations since it was found.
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
