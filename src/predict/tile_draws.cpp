#include "predict/tile_draws.hpp"

#include "model/tiles.hpp"
#include "predict/mixture.hpp"

namespace shardgp {

Matrix TileDraws::latent(const Chunk& rows, int threads, TargetColumns columns) const {
  const Target& target = gp_.spec().target;
  Matrix out(rows.count(), count_);
  for_each_tile(gp_.spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
    draw_at(tile, [&](Index j, const Matrix& f) {
      out.col(j).segment(first, tile.count()) =
          target.centre + target.scale * (f.col(0) + *tile.offset).array();
    });
  });
  return out;
}

std::vector<Matrix> TileDraws::response(const Chunk& rows, int threads,
                                        TargetColumns columns) const {
  const Index classes = std::ssize(gp_.spec().target.labels);
  std::vector out(std::max<Index>(classes, 1), Matrix(rows.count(), count_));
  for_each_tile(gp_.spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
    draw_at(tile, [&](Index j, const Matrix& f) {
      Marginals certain;
      certain.clear(f.rows(), f.cols());
      *certain.mean = f;
      (*certain.mean).col(0) += *tile.offset;
      Matrix numbers(f.rows(), classes > 0 ? classes : Index{Predictions::column_count});
      PredictiveMixture(gp_, values_, tile, {&certain, 1}).describe(false, numbers);
      for (Index c = 0; c < std::ssize(out); ++c)
        out[c].col(j).segment(first, f.rows()) = numbers.col(c);
    });
  });
  return out;
}

Vector prior_draw(const RandomFeatures& features, const ConstView& x,
                  std::span<const Index> numbers) {
  return features(x, numbers).colwise().sum().transpose() / std::sqrt(feature_count);
}

}  // namespace shardgp
