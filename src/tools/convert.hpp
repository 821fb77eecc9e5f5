#pragma once

#include "tables/table.hpp"

namespace shardgp {

/// Streams the table in `inputs` into `output`, and returns its number of rows. Collective; rank 0
/// writes.
Index convert_table(const TableFiles& inputs, const Path& output, Team& team, const Notify& notice);

}  // namespace shardgp
