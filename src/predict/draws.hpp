#pragma once

#include "predict/posterior.hpp"

namespace shardgp {

/// Whole functions drawn from a posterior, at a cost linear in the rows (Wilson et al. 2020).
///
/// Each is a pure function of the seed, its own number and the inputs, so rows may be evaluated
/// in any order, on any rank and from any thread.
///
/// A draw is one from the prior, g, made of random features, and corrected to pass through a draw
/// of the inducing values: f(x) = mean(x) + g(x) + aᵀ(v − L⁻¹g(Z)), with v ~ q. Every draw has
/// features of its own, so over many draws the mean and covariance are exact.
class Draws {
 public:
  /// The draws numbered `numbers`. `posterior` must outlive them. Give each target a `substream`
  /// of its own.
  Draws(const Posterior& posterior, RowRange numbers, std::uint64_t seed,
        std::uint64_t substream = 0);

  /// Rows × draws: the latent function, in the units of `latent_mean`.
  [[nodiscard]] Matrix latent(const Chunk& rows, int threads = 1) const;

  /// What a draw expects of an observation, in the data's units: over many draws it averages to
  /// `mean`. One matrix of rows × draws or, for a classifier, one of probabilities for each class.
  [[nodiscard]] std::vector<Matrix> response(const Chunk& rows, int threads = 1) const;

 private:
  struct Paths;
  std::shared_ptr<const Paths> paths_;
};

}  // namespace shardgp
