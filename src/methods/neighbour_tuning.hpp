#pragma once

#include "methods/method.hpp"

/// The choices that a nearest-neighbour GP makes on a sample of its training rows. Each row of the
/// sample has its neighbours in the whole table. No choice depends on the number of ranks.
namespace shardgp {

constexpr Index most_tuned_neighbours = 512;

/// Returns the size of the sample on which the start is tuned.
inline Index tuning_rows(Index neighbours) {
  return std::clamp<Index>(32'768 / neighbours, 64, 1024);
}

/// Maximises the objective on the sample, and seeks the neighbours again as the lengthscales
/// settle. If the kernel was left open, it also chooses among the Matérn kernels. Values that the
/// user gave do not move. Collective.
void tune_start(FittedGp& fitted, const StartRequest& request, Index neighbours);

/// The objective can be nearly flat in the range of `matern12`, since its terms concern short
/// distances. In a gap the range does matter: with a long one, predictions follow the rows around
/// the gap instead of returning to the overall mean. This lengthens the range if that costs nothing
/// nearby and lowers the errors in gaps. It leaves the other Matérn kernels alone. Collective.
void tune_range(const TargetProblem& problem, ModelState& state);

/// Returns how many neighbours to predict from. The number is doubled for as long as that clearly
/// improves the leave-one-out predictions of the sample. Collective.
Index choose_prediction_neighbours(const TargetProblem& problem, const ModelState& state);

}  // namespace shardgp
