#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// The nearest-neighbour GP of Vecchia (1988), with inputs that are scaled by their lengthscales.
const Method& neighbours_method();

/// Deals the rows of `shard` out by region, as the model needs them. Collective.
std::shared_ptr<KeptRows> keep_rows(const FittedGp& fitted, const Shard& shard,
                                    TargetColumns columns, const Context& context);

/// Gives each target of a model that was read from a file its rows, if its method keeps any.
/// Collective.
void load_kept_rows(SavedModel& model, Team& team);

/// Gives every rank all the training rows of a model that keeps them, so that each can predict and
/// save it without the others. Collective.
void keep_whole_table(SavedModel& model, const Shard& shard, Team& team);

/// The option `--neighbours` of the commands that use a trained model.
Option prediction_neighbours_option();
std::optional<Index> read_neighbours(const OptionValue& given);
/// Makes a model predict from `count` neighbours. Refuses a model of another method.
void set_prediction_neighbours(SavedModel& model, Index count);

}  // namespace shardgp
