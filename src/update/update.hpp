#pragma once

#include "analysis/loaded_model.hpp"
#include "data/model_table.hpp"

namespace shardgp {

struct UpdatedModel {
  SavedModel model;
  Index added_rows = 0;
  bool needs_training = false;  ///< whether the new rows disagree with the earlier model
};

/// Refuses a model that rows cannot be added to, and says what to do instead.
void require_updatable(const LoadedModel& model);

/// Conditions a model on the rows of `table`, at its present hyperparameters and inducing points.
/// Warns if the rows disagree with it. A model that keeps its rows must have all of them on every
/// rank, and so does the result. Collective.
UpdatedModel update_model(const LoadedModel& model, ModelTable& table, const Context& context,
                          const Notify& warn);

}  // namespace shardgp
