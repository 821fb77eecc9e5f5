#pragma once

#include "model/saved_model.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {

/// Parses the items of `--grid`, which are NAME=FIRST:LAST:COUNT or NAME=VALUE. There must be one
/// for each of the model's inputs.
std::vector<GridAxis> parse_grid(const Names& items, const SavedModel& model);

/// Presents the points of a grid as a table.
std::unique_ptr<Source> grid_source(std::vector<GridAxis> axes);

/// Returns the two inputs that make a map, with the horizontal one first, or none. They are those
/// of `--sphere`, or have names such as lon and lat, or are the only two numbers among the inputs.
std::vector<const Input*> map_inputs(const std::vector<Input>& inputs);

}  // namespace shardgp
