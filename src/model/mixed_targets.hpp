#pragma once

#include "model/saved_model.hpp"

namespace shardgp {

/// Returns an entry for each target of a correlated model, which follows from the GPs that were
/// trained. Its parameters are the target's own: its mean, its likelihood and `mixing`, its weights
/// on the latent functions.
std::vector<SavedModel::Entry> mixed_targets(const SavedModel& model);

/// Returns a model that has only the GP `mixed`, which has a `Mixing`, and its targets.
inline SavedModel model_of(const FittedGp& mixed) {
  SavedModel model;
  model.set_gps({{mixed, {}, 0}});
  return model;
}

/// Returns a target's weights on the latent functions, in the model's units.
Vector mixing_weights(const FittedGp& target);

/// Returns the noise variance of each score of a model with a basis.
Vector noise_of_scores(const SavedModel& model);

}  // namespace shardgp
