#pragma once

#include "linalg/cores.hpp"
#include "model/prior.hpp"

namespace shardgp {

/// Which draws of a model's latent functions to make.
struct PathRequest {
  RowRange numbers;
  Index latents;  ///< the number of latent functions in the whole model
  KeyedRandom random;
  /// Returns the whitened inducing values v of one latent function, in the draw at this position.
  std::function<Vector(Index draw, Index latent, RandomSequence&)> inducing_values;
};

/// Returns a draw from q.
Vector draw_from(const WhitenedGaussian& q, RandomSequence& sequence);

/// The posterior draws of one layer, as `pathwise_draws` describes them.
class LayerPaths {
 public:
  /// `prior` and `values` must outlive the draws.
  LayerPaths(const Prior& prior, const Vector& values, const ModelState& at, const Cores& cores,
             const PathRequest& request);

  /// Evaluates `draws` at the inputs `x`. Returns one t × Q block for each draw, side by side.
  [[nodiscard]] Matrix at(const ConstView& x, std::span<const Index> keys, RowRange draws) const;

 private:
  const Prior& prior_;
  const Vector& values_;
  // In both, latent function k of draw j has the index j · Q + k.
  std::vector<RandomFeatures> features_;
  Matrix weights_;  // L⁻ᵀ(v − L⁻¹g(Z))
};

}  // namespace shardgp
