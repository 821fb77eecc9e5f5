#pragma once

#include "analysis/input_space.hpp"
#include "data/model_table.hpp"
#include "decisions/goals.hpp"

namespace shardgp {

struct SuggestionRequest {
  Index count = 0;
  std::optional<Goal> goal = {};
  std::vector<Limit> limits = {};
};

/// The options of `suggest`, but for the model, the candidates and the output.
OptionTable suggestion_options();
/// `model` is null for a first design.
SuggestionRequest read_suggestion_request(const OptionReader& given, const LoadedModel* model);

/// Returns the runs to make next, with the best first. They are rows of `candidates`, and have its
/// row numbers. If that is null, they lie anywhere in `space`. Without a `model`, they are a first
/// design. Collective.
Chunk suggest_runs(const LoadedModel* model, const InputSpace& space, ModelTable* candidates,
                   const SuggestionRequest& request, const Context& context, const Notify& progress,
                   const Notify& warn);

}  // namespace shardgp
