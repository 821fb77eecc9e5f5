#pragma once

#include "model/gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// Function draws that need only the latent values of each draw at a tile of rows.
class TileDraws : public FunctionDraws {
 public:
  /// `gp` and `values` must outlive the draws.
  TileDraws(const Gp& gp, const Vector& values, Index count)
      : gp_(gp), values_(values), count_(count) {}

  [[nodiscard]] Matrix latent(const Chunk& rows, int threads, TargetColumns columns) const final;
  [[nodiscard]] std::vector<Matrix> response(const Chunk& rows, int threads,
                                             TargetColumns columns) const final;

 protected:
  /// Takes the position of a draw, and its latent values (t × Q) without the offset.
  using Visit = std::function<void(Index, const Matrix&)>;

  /// Calls `visit` for each draw.
  virtual void draw_at(const Tile& tile, const Visit& visit) const = 0;
  [[nodiscard]] Index count() const { return count_; }

 private:
  const Gp& gp_;
  const Vector& values_;
  Index count_;
};

/// Returns the value of one function from the prior at the inputs `x`.
Vector prior_draw(const RandomFeatures& features, const ConstView& x,
                  std::span<const Index> numbers);

}  // namespace shardgp
