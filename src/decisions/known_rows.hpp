#pragma once

#include "analysis/input_space.hpp"
#include "analysis/loaded_model.hpp"

namespace shardgp {

/// Returns the features of the rows that the model of a target holds. For an exact or a
/// nearest-neighbour GP these are its training rows, and otherwise its inducing points.
Chunk known_rows(const LoadedModel& model, std::size_t target);

/// Returns those of the `rows` that are within the bounds of `space`, thinned evenly if there are
/// thousands. An inducing point that lies between levels is moved to the nearest.
Chunk rows_within(const InputSpace& space, const Chunk& rows);

}  // namespace shardgp
