#pragma once

#include "core/threads.hpp"
#include "linalg/simd.hpp"
#include "model/specification.hpp"

namespace shardgp {

/// Calls visit(first row, tile) for each tile of `rows`, in the model's units, on `threads`
/// threads.
void for_each_tile(const Specification& spec, const Chunk& rows, TargetColumns placement,
                   int threads, const auto& visit) {
  on_threads(threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    thread_local Tile tile;
    const RowRange mine = share_of(rows.count(), threads, thread);
    for (Index first = mine.first; first < mine.end(); first += tile_rows) {
      encode_tile(spec, placement, rows, first, std::min(tile_rows, mine.end() - first), tile);
      visit(first, tile);
    }
  });
}

}  // namespace shardgp
