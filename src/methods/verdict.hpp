#pragma once

#include "core/metrics.hpp"
#include "model/saved_model.hpp"

/// What can be said about a model from its training alone.
namespace shardgp {

/// Something that may be wrong with a fit.
struct Concern {
  std::string text;  ///< Whole sentences, which end with what to try.
  bool is_severe;    ///< Whether the model should not be used as it is.
};

/// Returns the concerns about one target's fit, with the most important first.
std::vector<Concern> concerns_about(const SavedModel& model, std::size_t target);

/// Returns whether these scores are hardly better than those of a model that ignores the inputs.
bool explains_nothing(const Metrics& scores, const Specification& spec);
/// Returns sentences on what to try when a model explains nothing, or misses part of the structure.
std::string remedy_for_poor_fit(const SavedModel& model, std::size_t target);

/// Returns sentences on training that has not converged, or "" if it has or nothing is known.
std::string convergence_warning(const SavedModel::Entry& entry);
/// Returns a warning if the target never varied in training, and otherwise "".
std::string constant_target_warning(const Target& target);
/// Gives that warning for the first few targets that it applies to.
void warn_of_constant_targets(const SavedModel& model, const Notify& warn);

/// Returns a sentence on whether more inducing points would help, or "" if that is not known.
std::string advice_on_inducing_points(const SavedModel& model, std::size_t target);

/// Returns a recommendation of the nearest-neighbour GP if that would clearly help, or else "".
std::string advice_on_neighbours(const SavedModel::Entry& entry);

}  // namespace shardgp
