#include "gpu/row_block.hpp"

#include <algorithm>

#include "core/threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp::gpu {

void RowBlock::on_all_threads(const Visit& visit) {
  on_threads(threads_, [&](int thread) {
    const simd::FlushSubnormals flush;
    const RowRange mine = share_of(count_, threads_, thread);
    for (Index k = mine.first; k < mine.end(); ++k) visit(pieces_[k], thread);
  });
}

void RowBlock::encode(const Gp& gp, TargetColumns columns, const Chunk& rows, RowRange range,
                      int threads) {
  threads_ = threads;
  count_ = (range.count + tile_rows - 1) / tile_rows;
  pieces_.resize(std::max(count_, std::ssize(pieces_)));
  for (Index k = 0; k < count_; ++k) pieces_[k].first = k * tile_rows;
  View x = x_.shape(gp.first().d, range.count);
  on_all_threads([&](Piece& piece, int /*thread*/) {
    const Index t = std::min(tile_rows, range.count - piece.first);
    encode_tile(gp.spec(), columns, rows, range.first + piece.first, t, piece.tile);
    x.middleCols(piece.first, t) = *piece.tile.x;
  });
}

void RowBlock::for_each_piece(const Prior& prior, const Vector& values, const Matrix& projected,
                              bool is_gradient_pass, const Visit& visit) {
  const Index latents = prior.latents;
  on_all_threads([&](Piece& piece, int thread) {
    const Tile& tile = piece.tile;
    const Index t = tile.count();
    const auto own = projected.middleRows(piece.first, t);
    View f = piece.q.mean.shape(t, latents);
    f = own.leftCols(latents);
    prior.mean.add(values, *tile.x, f);
    f.col(0) += *tile.offset;

    const View prior_variance = piece.prior_variance.shape(t);
    prior.kernel->diagonal(diagonal_inputs(values, *tile.x), prior_variance, piece.kernel);
    View d = piece.q.unexplained.shape(t);
    d = prior_variance - own.rightCols(1);
    if (!is_gradient_pass) d = d.cwiseMax(0);
    piece.q.variance.shape(t, latents) =
        own.middleCols(latents, latents).colwise() + (is_gradient_pass ? prior_variance : d).col(0);
    visit(piece, thread);
  });
}

}  // namespace shardgp::gpu
