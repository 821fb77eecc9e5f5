#pragma once

#include <memory>

#include "data/shard.hpp"
#include "model/specification.hpp"

/// The rows that have a value of one target, in a table whose targets may have empty cells.
namespace shardgp {

/// Returns the `rows` that have a value of the target, with their `features` but without the other
/// targets. `columns` is changed to the positions in the result.
Chunk rows_with_value(const Chunk& rows, Index features, TargetColumns& columns);

/// Calls `visit` with the `rows` that have a value of the target, if there are any, and with the
/// positions of the columns. The rows are copied only if some lack a value.
void with_values(const Chunk& rows, Index features, TargetColumns columns,
                 const std::function<void(const Chunk&, TargetColumns)>& visit);

/// Does what `rows_with_value` does for a whole shard, whose rows are numbered anew. Collective.
std::shared_ptr<Shard> rows_with_value(const Shard& shard, Index features, TargetColumns& columns,
                                       const Storage& storage, Team& team);

}  // namespace shardgp
