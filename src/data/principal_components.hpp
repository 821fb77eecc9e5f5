#pragma once

#include <optional>

#include "data/training_data.hpp"

/// The basis through which many correlated targets are trained.
namespace shardgp {

/// The most components that are kept by default.
constexpr Index usual_most_components = 32;

/// Finds `count` principal components of the targets in a sample of the rows, or by default as many
/// as matter. With `is_centred`, they are those around the targets' means. If the table does not
/// suit a basis, it says why and returns null, or throws if `count` is given. Collective.
std::shared_ptr<const Basis> find_basis(const TrainingData& data, std::optional<Index> count,
                                        bool is_centred, const Context& context,
                                        const Notify& notice);

/// Returns `basis` with the variance that it leaves out raised to that on `data`, where that is
/// more. Collective.
Basis measured_on(const TrainingData& data, Basis basis, const Context& context);

/// Returns the columns of a table that has the scores on `basis` in place of the targets.
ColumnSelection selection_of_scores(const ColumnSelection& selection, const Basis& basis);

/// Returns the shard of that table. `guesses` is as for `Basis::scores`. Collective.
std::unique_ptr<Shard> shard_of_scores(const Shard& shard, const ColumnSelection& selection,
                                       const Basis& basis, bool guesses, const Storage& storage,
                                       Team& team);

}  // namespace shardgp
